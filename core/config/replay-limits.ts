// Counts recorded calls against the rate limits that a file changes.
import { canonicalJson } from '../json/canonical.ts';
import { exhaustion, type Quota, quotasOf, type Window } from '../limits/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { type CallGroup, targetOf } from './history.ts';

export function changesLimits(running: Snapshot, next: Snapshot): boolean {
  const differ = (was: unknown, is: unknown) => canonicalJson(was) !== canonicalJson(is);
  return (
    next.agents
      .all()
      .some(({ id, rateLimit }) => differ(running.agents.get(id)?.rateLimit, rateLimit)) ||
    next.tools
      .all()
      .some(({ id, declaration }) =>
        differ(running.tools.get(id)?.declaration?.rateLimit, declaration?.rateLimit),
      )
  );
}

export class LimitReplay {
  readonly #running: Snapshot;
  readonly #next: Snapshot;
  readonly #windowsByAgent = new Map<string, Record<string, Window>>();

  constructor(running: Snapshot, next: Snapshot) {
    this.#running = running;
    this.#next = next;
  }

  /** A record's time is too rough to second-guess a limit that stays as it is. */
  areChanged(call: CallGroup): boolean {
    const [was, is] = [this.#running, this.#next].map((snapshot) => quotasIn(snapshot, call));
    return canonicalJson(was) !== canonicalJson(is);
  }

  /** @returns why the call finds no room, if it does not */
  take(call: CallGroup): string | undefined {
    const quotas = quotasIn(this.#next, call);
    const now = call.at.getTime();
    const windows = this.#windowsByAgent.get(call.agent) ?? {};
    this.#windowsByAgent.set(call.agent, windows);
    const full = exhaustion(quotas, windows, now)?.quota;
    if (full) return `over the ${full.on}'s limit of ${full.calls} in ${full.perSeconds} s`;
    for (const { field, perSeconds } of quotas) {
      const window = windows[field];
      if (window && now < window.openedAt + perSeconds * 1000) window.used++;
      else windows[field] = { openedAt: now, used: 1 };
    }
    return undefined;
  }
}

function quotasIn(snapshot: Snapshot, { agent, resource }: CallGroup): Quota[] {
  return quotasOf(snapshot.agents.get(agent) ?? {}, targetOf(snapshot, resource).tool);
}
