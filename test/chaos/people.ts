// Two approvers, and someone who keeps a cap just short of what its team asks for.
import { setTimeout as sleep } from 'node:timers/promises';
import { CAPPED_TEAM } from './agents.ts';
import { chanceFor } from './chance.ts';
import { PRICE } from './vendors.ts';

const RAISE = 6 * PRICE;

export class People {
  /** Every one that was sent: `{ id, decision, sentAt, status }`. No status means no reply. */
  decisions = [];
  /** Every one that was sent, lowest first: `{ micros, sentAt }`. */
  caps = [{ micros: 0, sentAt: 0 }];
  /** All that the admin API told them: `{ path, status, text }`. */
  replies = [];
  #apis;
  #chance = chanceFor('people');

  constructor(apis) {
    this.#apis = apis;
  }

  /** Goes once through what waits. `leaning` is what this approver does with a contested request. */
  async decide(leaning) {
    await sleep(this.#chance.between(100, 700));
    const listed = await this.#ask('GET', '/api/approvals?status=pending');
    for (const { id, arguments: args, identical_ran_at } of listed?.body.items ?? []) {
      const wanted = args.fate === 'contest' ? leaning : args.fate;
      if (wanted === 'leave') continue;
      // An agent that lost the reply asks anew, and the approver sees that the call has run.
      const sent = { id, decision: identical_ran_at ? 'deny' : wanted, sentAt: Date.now() };
      this.decisions.push(sent);
      const body = { decision: sent.decision };
      sent.status = (await this.#ask('POST', `/api/approvals/${id}/decision`, body))?.status;
    }
  }

  /** Only a full cap is raised, so that the team keeps running into it. */
  async raiseCap() {
    await sleep(1_500);
    const spend = (await this.#ask('GET', `/api/spend/teams/${CAPPED_TEAM}`))?.body;
    if (!spend?.spend_cap || spend.spent_micros < spend.spend_cap.micros) return;
    const micros = spend.spend_cap.micros + RAISE;
    this.caps.push({ micros, sentAt: Date.now() });
    await this.#ask('PATCH', `/api/teams/${CAPPED_TEAM}`, { spend_cap: { micros, per: 'month' } });
  }

  async #ask(method, path, body) {
    const { admin } = this.#chance.pick(this.#apis);
    const reply = await admin.request(method, path, body).catch(() => {});
    if (reply) this.replies.push({ path, status: reply.status, text: reply.text });
    return reply;
  }
}
