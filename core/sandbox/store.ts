import { type Model, type QueryFilter, Schema } from 'mongoose';
import { answerTo, type Database } from '../storage/database.ts';
import { watchCollection } from '../storage/watch.ts';
import type { SandboxStatus } from './model.ts';

const COLLECTION = 'sandboxes';

const statusSchema = new Schema<SandboxStatus>(
  {
    _id: String,
    state: String,
    stage: String,
    uid: String,
    lease: String,
    run: String,
    plan: String,
    url: String,
    driver: String,
    startedAt: Date,
    failure: Schema.Types.Mixed,
    failuresInARow: Number,
    retryAt: Date,
    output: Schema.Types.Mixed,
    refusals: Schema.Types.Mixed,
    sealedPlan: String,
    expiresAt: { type: Date, expires: 0 },
  },
  { versionKey: false },
);

/** A field that is given as `undefined` is removed. */
export type StatusChange = Partial<Omit<SandboxStatus, '_id'>>;

export class SandboxStore {
  readonly #database: Database;
  readonly #statuses: Model<SandboxStatus>;

  constructor(database: Database) {
    this.#database = database;
    this.#statuses = database.model('Sandbox', statusSchema, COLLECTION);
  }

  async get(id: string): Promise<SandboxStatus | undefined> {
    return (await answerTo(this.#statuses.findById(id).lean())) ?? undefined;
  }

  connectorNames(): Promise<string[]> {
    return answerTo(this.#statuses.distinct('_id', { expiresAt: { $exists: false } }));
  }

  async add(status: SandboxStatus): Promise<void> {
    await answerTo(this.#statuses.create(status));
  }

  /** @returns the status as it was, if there was one that matched */
  async change(
    provided: QueryFilter<SandboxStatus>,
    change: StatusChange,
  ): Promise<SandboxStatus | undefined> {
    const removed = Object.entries(change).filter(([, value]) => value === undefined);
    const update = { $set: change, $unset: Object.fromEntries(removed.map(([key]) => [key, 1])) };
    return (await answerTo(this.#statuses.findOneAndUpdate(provided, update).lean())) ?? undefined;
  }

  async remove(id: string): Promise<void> {
    await answerTo(this.#statuses.deleteOne({ _id: id }));
  }

  watch(onChange: (id?: string) => void, signal: AbortSignal): Promise<void> {
    return watchCollection(this.#database, { collection: COLLECTION, onChange }, signal);
  }
}
