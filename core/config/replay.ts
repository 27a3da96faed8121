// Holds recorded calls against another organization's grants, approvals, prices and caps.
import { type Barrier, barrierTo, hasWholeConnector, verdictOn } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { accountsOf, isUnderCap } from '../spend/accounts.ts';
import { Balances } from '../spend/balances.ts';
import type { Database } from '../storage/database.ts';
import { stateOf } from '../tools/model.ts';
import { type CallGroup, callGroupsSince } from './history.ts';

export type Fate = 'allowed' | 'paused' | 'refused';

/** Calls of one agent to one tool that would now end otherwise. */
export interface Shift {
  agent: string;
  resource: string;
  was: Fate;
  now: Fate;
  reason?: string;
  calls: number;
}

export interface CostShift {
  agent: string;
  resource: string;
  wasMicros: number;
  nowMicros: number;
}

export interface Replay {
  calls: number;
  shifts: Shift[];
  costs: CostShift[];
}

interface Judgement {
  fate: Fate;
  reason?: string;
  /** Only for a call that may run, and has a price. */
  charge?: { agent: Agent; micros: number };
}

const REFUSED_BY_POLICY = new Set<string | undefined>([
  'unknown_tool',
  'authority_denied',
  'price_unknown',
  'spend_cap_exceeded',
]);

const BARRIERS: Record<Exclude<Barrier, 'tool_state'>, string> = {
  connector_disabled: 'the connector is disabled',
  scope: "outside the connector's scope",
  allowance: "not in the team's allowance",
  policy: "not in the agent's policy",
};

export async function replay(database: Database, next: Snapshot, since: Date): Promise<Replay> {
  const from = since.getTime() - (since.getTime() % 60_000);
  // What was spent earlier in the month counts against a cap too.
  const monthStart = new Date(Date.UTC(since.getUTCFullYear(), since.getUTCMonth()));
  const balances = new Balances();
  const shifts = new Map<string, Shift>();
  const costs = new Map<string, CostShift>();
  let total = 0;

  const hasCaps = next.agents.all().some((agent) => isUnderCap(next, agent));
  const groups = callGroupsSince(database, hasCaps ? monthStart : new Date(from), {
    byMinute: hasCaps,
  });
  for await (const group of groups) {
    const { agent, resource } = group;
    const was = fateOf(group);
    const { fate, reason, charge } = judge(next, group);
    // A call that was denied, or still waits, costs nothing unless it no longer has to wait.
    const ran = group.outcome !== 'rejected' && group.errorCode !== 'approval_pending';
    const runs = was !== undefined && charge && (ran || was !== fate);
    const paid = runs ? spend(balances, next, group, charge) : { calls: group.calls };
    if (group.at.getTime() < from) continue;

    total += group.calls;
    if (was === undefined) continue;
    const shift = (now: Fate, calls: number, reason?: string) => {
      if (now === was || calls === 0) return;
      const key = JSON.stringify([agent, resource, was, now, reason]);
      calls += shifts.get(key)?.calls ?? 0;
      shifts.set(key, { agent, resource, was, now, reason, calls });
    };
    shift(fate, paid.calls, reason);
    shift('refused', group.calls - paid.calls, paid.reason);

    const key = JSON.stringify([agent, resource]);
    const cost = costs.get(key) ?? { agent, resource, wasMicros: 0, nowMicros: 0 };
    cost.wasMicros += group.costMicros;
    cost.nowMicros += runs ? paid.calls * charge.micros : 0;
    costs.set(key, cost);
  }
  return {
    calls: total,
    shifts: [...shifts.values()],
    costs: [...costs.values()].filter(({ wasMicros, nowMicros }) => wasMicros !== nowMicros),
  };
}

/** @returns nothing for calls that were stopped by their content, their rate or an outage */
function fateOf({ outcome, errorCode, waited }: CallGroup): Fate | undefined {
  if (waited) return 'paused';
  if (outcome !== 'rejected') return 'allowed';
  return REFUSED_BY_POLICY.has(errorCode) ? 'refused' : undefined;
}

function judge(next: Snapshot, { agent: name, resource }: CallGroup): Judgement {
  const refused = (reason: string): Judgement => ({ fate: 'refused', reason });
  const agent = next.agents.get(name);
  if (!agent) return refused('there is no such agent');
  const id = resource.slice(resource.indexOf(':') + 1);
  if (resource.startsWith('connector:')) {
    const connector = next.connectors.get(id);
    return connector && hasWholeConnector(next, agent, connector)
      ? { fate: 'allowed' }
      : refused('no grant on the whole connector');
  }

  const tool = next.tools.get(id);
  if (!tool?.declaration) return refused('the tool is not declared');
  const barrier = barrierTo(next, agent, tool);
  if (barrier)
    return refused(barrier === 'tool_state' ? `its state is ${stateOf(tool)}` : BARRIERS[barrier]);
  const verdict = verdictOn(agent, tool.declaration);
  if (verdict === 'deny') return refused(`no authority for ${tool.declaration.actionType}`);
  const micros = tool.declaration.costPerCallMicros;
  if (micros === undefined && isUnderCap(next, agent))
    return refused('no price, under a spend cap');
  return {
    fate: verdict === 'approve' ? 'paused' : 'allowed',
    charge: micros ? { agent, micros } : undefined,
  };
}

/** Charges as many of the calls as every cap has room for. */
function spend(
  balances: Balances,
  next: Snapshot,
  { at, calls }: CallGroup,
  { agent, micros }: NonNullable<Judgement['charge']>,
): { calls: number; reason?: string } {
  const accounts = accountsOf(next, agent);
  let paid: ReturnType<typeof spend> = { calls };
  for (const account of accounts) {
    const { cap, kind, name } = account;
    const room = cap
      ? Math.floor((cap.micros - balances.spent(account, at)[cap.per]) / micros)
      : calls;
    if (room < paid.calls) paid = { calls: room, reason: `over the spend cap of ${kind} ${name}` };
  }
  balances.add({ accounts, at, micros: paid.calls * micros });
  return paid;
}
