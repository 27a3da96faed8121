import { type ClientSession, type mongo, Schema } from 'mongoose';
import pLimit from 'p-limit';
import type { Database } from '../storage/database.ts';
import { lateChanges } from './changes.ts';
import { countRecords } from './count.ts';
import { type Coverage, type Period, type Piece, piecesOf, SPANS } from './periods.ts';
import type { Sheet } from './sheet.ts';

/** Both are made from the records alone, and are made again if the second is removed. */
const ROLLUPS_COLLECTION = 'rollups';
const PROGRESS_COLLECTION = 'rollup_progress';
export const PROGRESS_ID = 'records';

const COUNTS_AT_ONCE = 4;
/** A list often needs only the first few, and a reply of many megabytes is slow to collect. */
const SHEETS_AT_ONCE = 16;

export interface Rollup extends Sheet {
  span: number;
  start: number;
}

interface StoredRollup extends Pick<Rollup, 'span' | 'start' | 'rows'> {
  /** The sheet's lists as JSON, which is read several times as fast as BSON. */
  names: string;
}

export interface Progress {
  _id: string;
  /** Changes with every step, so that of two workers that took the same step one stores it. */
  revision: string;
  until: number;
  /** Both say up to where in MongoDB's log the roll-ups hold every change. */
  resumeAfter: mongo.ResumeToken;
  seenAt?: mongo.Timestamp;
}

export interface CountedSheet extends Sheet, Period {
  isStored: boolean;
}

/** Counts of the records by minute, hour and day. `roll-up.ts` writes them. */
export class Rollups {
  readonly sheets: mongo.Collection<StoredRollup>;
  readonly progress: mongo.Collection<Progress>;
  readonly database: Database;

  constructor(database: Database) {
    this.database = database;
    const indexed = new Schema({ span: Number, start: Number }).index({ span: 1, start: -1 });
    database.model('Rollup', indexed, ROLLUPS_COLLECTION);
    const native = database.getClient().db(database.name);
    this.sheets = native.collection(ROLLUPS_COLLECTION, { promoteBuffers: true });
    this.progress = native.collection(PROGRESS_COLLECTION);
  }

  /**
   * The counts of a period as its records stand now: first what had to be counted afresh, then what
   * is stored, newest first. No sheet reaches over a multiple of `step`.
   */
  async *read(period: Period, step?: number): AsyncGenerator<CountedSheet> {
    // A step that is stored meanwhile must not have its records counted twice.
    await using session = this.database.getClient().startSession({ snapshot: true });
    const spans = SPANS.filter((span) => step === undefined || step % span === 0);
    const pieces = piecesOf(period, await this.#coverage(session), spans);

    const fresh = pieces.filter(({ span }) => span === undefined);
    const counted = await pLimit(COUNTS_AT_ONCE).map(fresh, async ({ from, to }) => {
      // No piece reaches over a multiple of its own end.
      const length = step ?? to;
      const counts = await countRecords(this.database, { from, to }, length);
      return [...counts].flatMap(([start, cells]) => {
        const part = { from: Math.max(from, start), to: Math.min(to, start + length) };
        return cells.sheets().map((sheet) => ({ ...sheet, ...part, isStored: false }));
      });
    });
    yield* counted.flat();

    const stored = pieces.filter(({ span }) => span !== undefined);
    for await (const sheet of this.stored(stored, session))
      yield { ...sheet, from: sheet.start, to: sheet.start + sheet.span, isStored: true };
  }

  stored(pieces: Piece[], session?: ClientSession): AsyncIterable<Rollup> | Rollup[] {
    if (pieces.length === 0) return [];
    const $or = pieces.map(({ span, from, to }) => ({ span, start: { $gte: from, $lt: to } }));
    return this.sheets
      .find({ $or }, { session, sort: { start: -1 }, batchSize: SHEETS_AT_ONCE })
      .map(({ span, start, rows, names }) => ({
        ...(JSON.parse(names) as Sheet),
        span,
        start,
        rows,
      }));
  }

  async insert(rollups: Rollup[], session: ClientSession): Promise<void> {
    const stored = rollups.map(({ span, start, rows, ...lists }) => ({
      span,
      start,
      rows,
      names: JSON.stringify(lists),
    }));
    if (stored.length > 0) await this.sheets.insertMany(stored, { session });
  }

  async #coverage(session: ClientSession): Promise<Coverage> {
    const progress = await this.progress.findOne({ _id: PROGRESS_ID }, { session });
    const changes =
      progress &&
      (await lateChanges(this.database, {
        until: progress.until,
        start: { startAtOperationTime: progress.seenAt },
        // Retention removes records by the million, which is for the worker to catch up with.
        withRemovals: false,
      }));
    return progress && changes
      ? { until: progress.until, changed: changes.minutes }
      : { until: 0, changed: new Set() };
  }
}
