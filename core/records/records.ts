import type { Model } from 'mongoose';
import type { Rollups } from '../observe/rollups.ts';
import { isIndexed, survey } from '../observe/survey.ts';
import type { Presence } from '../organization/presence.ts';
import type { Database } from '../storage/database.ts';
import { findPage, type Page, type PageRequest } from '../storage/paging.ts';
import { queryOf, type RecordFilter } from './filter.ts';
import { type CallRecord, type Intent, recordModel } from './model.ts';

export const NEVER_REPORTED =
  'The process that sent the call stopped before it stored the outcome.';

export async function isOverdue(presence: Presence, intent: Intent): Promise<boolean> {
  const alive = await presence.alive();
  return intent.dueAt < new Date() || !alive.some(({ _id }) => _id === intent.process);
}

/** Only reads. All writes go through the `Recorder`. */
export class Records {
  readonly #records: Model<CallRecord>;
  readonly #rollups: Rollups;

  constructor(database: Database, rollups: Rollups) {
    this.#records = recordModel(database);
    this.#rollups = rollups;
  }

  async page(filter: RecordFilter, request: PageRequest): Promise<Page<CallRecord>> {
    const found = isIndexed(filter) ? undefined : await survey(this.#rollups, filter, request);
    const query = { ...queryOf(filter), ...found?.whereabouts };
    return findPage(this.#records, query, request, found?.total);
  }

  /** Newest first, read from MongoDB as fast as they are taken. */
  async *all(filter: RecordFilter): AsyncGenerator<CallRecord> {
    const cursor = this.#records
      .find(queryOf(filter))
      .sort({ _id: -1 })
      .lean()
      .cursor({ batchSize: 1_000 });
    try {
      yield* cursor;
    } finally {
      await cursor.close();
    }
  }

  get(id: string): Promise<CallRecord | null> {
    return this.#records.findById(id).lean();
  }
}
