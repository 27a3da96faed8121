// Each agent makes one request at a time, so the time of a record says which request it is for.
import { setTimeout as sleep } from 'node:timers/promises';
import { ERAS, wireClient } from '../support/agent.ts';
import { UPSTREAM_KINDS } from '../support/upstream.ts';
import { chanceFor } from './chance.ts';
import { ATTEMPT, isAction, needsApproval, PLANTED_ARGUMENT } from './vendors.ts';

export const WAIT_TOOL = 'sluice__wait_for_approval';
export const CAPPED_TEAM = 'capped';
const FREE_TEAM = 'free';

/** What the approvers do with a request. They both take a contested one, and disagree. */
const FATES = ['approve', 'approve', 'approve', 'approve', 'contest', 'deny', 'leave'];
const NOT_SENT = ['gateway_unavailable', 'upstream_unavailable'];
/** So many that on a slow machine too, agents wait for their approvals and ask for fewer. */
const MOST_TRIES = 20;

const CAST = [
  ...[1, 2, 3].map((n) => ({ name: `reader-${n}`, tools: ['look'] })),
  ...[1, 2, 3, 4].map((n) => ({ name: `sender-${n}`, tools: ['send'] })),
  ...[0, 1, 2].map((wait) => ({ name: `publisher-${wait}`, tools: ['publish'], wait })),
  ...[1, 2, 3].map((n) => ({ name: `buyer-${n}`, tools: ['buy', 'quote'], team: CAPPED_TEAM })),
  { name: 'payer', tools: ['pay'], wait: 1, team: CAPPED_TEAM },
];

class Agent {
  #apis;
  #attempts;
  #chance;
  #errands = 0;

  constructor({ name, tools }, key, apis, attempts) {
    Object.assign(this, { name, tools, key });
    this.#apis = apis;
    this.#attempts = attempts;
    this.#chance = chanceFor(name);
  }

  /** Sends one call, and again for as long as that is safe by what Sluice tells agents. */
  async runErrand(stopping) {
    const chance = chanceFor(`${this.name} ${++this.#errands}`);
    const [connector, tool] = [chance.pick(UPSTREAM_KINDS), chance.pick(this.tools)];
    const args = {
      errand: `${this.name}/${this.#errands}`,
      note: PLANTED_ARGUMENT,
      fails: chance.oneIn(10),
      ...(needsApproval(tool) && { fate: chance.pick(FATES) }),
    };
    let approvalId;
    for (let tries = 0; tries < MOST_TRIES && !stopping.aborted; tries++) {
      const { reply, wasRefused } =
        approvalId && !chance.oneIn(3)
          ? await this.collect(approvalId)
          : await this.#send(connector, tool, args);
      approvalId = reply?.approvalId ?? approvalId;
      if (approvalId && args.fate === 'leave') return;
      const mayRepeat = reply
        ? [...NOT_SENT, 'approval_pending'].includes(reply.code)
        : wasRefused || !isAction(tool) || needsApproval(tool);
      if (!mayRepeat) return;
    }
  }

  collect(approvalId, pauseMs) {
    return this.#send(undefined, WAIT_TOOL, { approval_id: approvalId }, pauseMs);
  }

  async #send(connector, tool, args, pauseMs = this.#chance.between(50, 900)) {
    await sleep(pauseMs);
    const chance = this.#chance;
    const [api, era] = [chance.pick(this.#apis), chance.pick(ERAS)];
    const bridge = chance.oneIn(2) ? connector : undefined;
    const id = this.#attempts.length;
    const attempt = { id, agent: this.name, api, era, bridge, connector, tool, arguments: args };
    this.#attempts.push(Object.assign(attempt, { sentAt: Date.now() }));
    try {
      const reply = await wireClient(api, this.key, { era, bridge }).send('tools/call', {
        name: bridge || !connector ? tool : `${connector}__${tool}`,
        arguments: args,
        _meta: { [ATTEMPT]: id, ...(chance.oneIn(3) && { progressToken: id }) },
      });
      // A process that is still starting turns a request away unread.
      if (reply.status === 503) attempt.wasRefused = true;
      else attempt.reply = reply;
    } catch (error) {
      attempt.wasRefused = error.cause?.code === 'ECONNREFUSED';
    }
    return Object.assign(attempt, { endedAt: Date.now() });
  }
}

/** `attempts` is every request that they make, by its id. One with no `reply` got none. */
export async function addAgents(apis) {
  const [{ admin }] = apis;
  const allowance = UPSTREAM_KINDS.map((connector) => `connector:${connector}`);
  await admin.post('/api/teams', { id: FREE_TEAM, name: 'Free', allowance });
  await admin.post('/api/teams', { id: CAPPED_TEAM, name: 'Capped', allowance });
  await admin.patch(`/api/teams/${CAPPED_TEAM}`, { spend_cap: { micros: 0, per: 'month' } });

  const attempts = [];
  const agents = [];
  for (const role of CAST) {
    const { name, team = FREE_TEAM, wait = 0 } = role;
    const fields = { name, team, policy: ['*'], approval_wait_s: wait };
    agents.push(new Agent(role, (await admin.post('/api/agents', fields)).key, apis, attempts));
  }
  return { agents, attempts };
}
