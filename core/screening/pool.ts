// Shares a few helper processes, so that no one agent and no one server can keep the others waiting.
import { Helper } from './helper.ts';
import type { Screened, Screening } from './screen.ts';

const MAX_HELPERS = 4;
const MAX_HELPERS_PER_PARTY = 2;
/** A helper takes a moment to start and memory to keep, so a short wait for a busy one is better. */
const PATIENCE_MS = 100;
/** Messages that come faster than they can be screened would otherwise pile up without end. */
const LONGEST_WAIT_MS = 60_000;

/** The uids of those between whom a message passes. */
export interface Parties {
  agent: string;
  connector: string;
}

interface Job {
  screening: Screening;
  since: number;
  outcome: PromiseWithResolvers<Screened>;
}

/** The messages of one agent and one connector, which are screened one at a time. */
interface Lane extends Parties {
  waiting: Job[];
}

/** Twenty times what ordinary text takes, or more. */
const defaultTimeLimitMs = (bytes: number) => 10_000 + bytes / 1024;

export class HelperPool {
  readonly #timeLimitMs: (bytes: number) => number;
  /** In the order of their turns. */
  readonly #lanes = new Map<string, Lane>();
  readonly #busy = new Map<Lane, Helper>();
  #idle: Helper[] = [];
  #lookAgain: NodeJS.Timeout | undefined;

  constructor(timeLimitMs = defaultTimeLimitMs) {
    this.#timeLimitMs = timeLimitMs;
  }

  /** Rejects if the helper has died, or if none came free in time. */
  screen(screening: Screening, parties: Parties): Promise<Screened> {
    const key = `${parties.agent} ${parties.connector}`;
    const lane = this.#lanes.get(key) ?? { ...parties, waiting: [] };
    this.#lanes.set(key, lane);
    const outcome = Promise.withResolvers<Screened>();
    lane.waiting.push({ screening, since: performance.now(), outcome });
    this.#assign();
    return outcome.promise;
  }

  close(): void {
    for (const { waiting } of this.#lanes.values())
      for (const { outcome } of waiting.splice(0))
        outcome.reject(new Error('The helpers have stopped'));
    for (const helper of [...this.#idle, ...this.#busy.values()]) helper.stop();
  }

  #assign(): void {
    this.#idle = this.#idle.filter(({ isStopped }) => !isStopped);
    for (const [key, lane] of this.#lanes) {
      refuseOverdue(lane);
      const [job] = lane.waiting;
      if (!job && !this.#busy.has(lane)) this.#lanes.delete(key);
      const helper = job && this.#mayRun(lane) && (this.#idle.pop() ?? this.#newHelperFor(job));
      if (!helper) continue;
      lane.waiting.shift();
      this.#busy.set(lane, helper);
      helper
        .screen(job.screening, this.#timeLimitMs)
        .finally(() => this.#release(key, lane, helper))
        .then(job.outcome.resolve, job.outcome.reject);
    }
  }

  #mayRun(lane: Lane): boolean {
    if (this.#busy.size === MAX_HELPERS || this.#busy.has(lane)) return false;
    const isWithinShare = (party: keyof Parties) =>
      [...this.#busy.keys()].filter((busy) => busy[party] === lane[party]).length <
      MAX_HELPERS_PER_PARTY;
    return isWithinShare('agent') && isWithinShare('connector');
  }

  #newHelperFor({ since }: Job): Helper | undefined {
    if (this.#busy.size === 0 || performance.now() >= since + PATIENCE_MS) return new Helper();
    clearTimeout(this.#lookAgain);
    this.#lookAgain = setTimeout(() => this.#assign(), PATIENCE_MS);
    return undefined;
  }

  #release(key: string, lane: Lane, helper: Helper): void {
    this.#busy.delete(lane);
    this.#idle.push(helper);
    this.#lanes.delete(key);
    this.#lanes.set(key, lane);
    this.#assign();
  }
}

function refuseOverdue({ waiting }: Lane): void {
  while (waiting[0] && performance.now() > waiting[0].since + LONGEST_WAIT_MS)
    waiting.shift()?.outcome.reject(new Error('No screening helper came free in time'));
}
