import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, Schema } from 'mongoose';
import { answerTo, type Database } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import type { Organization } from './organization.ts';

export type Role = 'all' | 'api' | 'worker';

export interface RunningProcess {
  _id: string;
  role: Role;
  host: string;
  revision: number;
  seenAt: Date;
}

const BEAT_EVERY_MS = 2_000;
export const GONE_AFTER_MS = 10_000;
/** An outage this long, with a beat's wait on either side, makes a process look gone. */
const OUTAGE_MS = GONE_AFTER_MS - 2 * BEAT_EVERY_MS;
const CATCH_UP_PATIENCE_MS = 5_000;
const LOOK_EVERY_MS = 50;

const processSchema = new Schema<RunningProcess>({
  _id: String,
  role: String,
  host: String,
  revision: Number,
  seenAt: { type: Date, expires: '1h' },
});

/** Which Sluice processes are alive. A call held by one that is not will never report back. */
export class Presence {
  readonly processId = newId();
  readonly #processes: Model<RunningProcess>;
  readonly #organization: Organization;
  #beatAt = Infinity;
  #outage = { from: 0, excusesUntil: 0 };

  constructor(database: Database, organization: Organization) {
    this.#processes = database.model('Process', processSchema, 'processes');
    this.#organization = organization;
  }

  alive(): Promise<RunningProcess[]> {
    const seenAt = { $gt: new Date(this.#asOf() - GONE_AFTER_MS) };
    return answerTo(this.#processes.find({ seenAt }).lean());
  }

  /** @returns the processes that were still behind when patience ran out */
  async untilAllHold(revision: number): Promise<RunningProcess[]> {
    const deadline = performance.now() + CATCH_UP_PATIENCE_MS;
    for (;;) {
      const behind = (await this.alive()).filter((process) => process.revision < revision);
      if (behind.length === 0 || performance.now() > deadline) return behind;
      await sleep(LOOK_EVERY_MS);
    }
  }

  /** @returns the function that says goodbye */
  async announce(role: Role): Promise<() => Promise<unknown>> {
    const _id = this.processId;
    const beat = () =>
      this.#processes.updateOne(
        { _id },
        {
          role,
          host: hostname(),
          revision: this.#organization.snapshot.revision,
          seenAt: new Date(),
        },
        { upsert: true },
      );
    const noteBeat = () => {
      this.#asOf();
      this.#beatAt = Date.now();
    };
    const tryBeat = () => void beat().then(noteBeat, () => {});
    await beat().then(noteBeat);
    const beating = setInterval(tryBeat, BEAT_EVERY_MS);
    this.#organization.on('changed', tryBeat);
    return () => {
      clearInterval(beating);
      this.#organization.off('changed', tryBeat);
      return this.#processes.deleteOne({ _id });
    };
  }

  /** Nobody can beat while MongoDB is away, so the clock stands still until all have had time to. */
  #asOf(): number {
    const now = Date.now();
    const { from, excusesUntil } = this.#outage;
    if (now - this.#beatAt > OUTAGE_MS) {
      const began = now < excusesUntil ? from : this.#beatAt;
      this.#outage = { from: began, excusesUntil: now + GONE_AFTER_MS };
    }
    return now < this.#outage.excusesUntil ? this.#outage.from : now;
  }
}
