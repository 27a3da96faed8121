// Each sync writes its entries as a new generation, and one write to the source makes that live.
import { type Model, Schema } from 'mongoose';
import type { Database } from '../storage/database.ts';
import type { Item, LeftOut, Reason, SyncedSource } from './model.ts';

const SYNC_PHASES = ['readPages', 'dropDuplicates', 'probeServers', 'swapIn'] as const;
export type SyncPhase = (typeof SYNC_PHASES)[number];

export interface Generation {
  id: string;
  /** Without its credential and query. */
  address: string;
  syncedAt: Date;
  listed: number;
  leftOut: Partial<Record<Reason, number>>;
  /** How many of its servers answered their probe, in any way. */
  answered: number;
}

/** All that a sync needs to go on after a crash. */
export interface Progress {
  id: string;
  address: string;
  phase: SyncPhase;
  position?: string;
  /** A short digest of each position that was read, which shows when the pages go in a circle. */
  visited: string[];
  read: number;
  /** Attempts in a row at the same page. */
  failures: number;
}

export interface SourceState {
  _id: SyncedSource;
  live?: Generation;
  progress?: Progress;
  /** Whether someone has asked for a sync that has not begun yet. */
  requested?: boolean;
  /** What the source's last `Retry-After` allows. */
  pause?: { address: string; until: Date };
  failure?: { at: Date; message: string };
}

export interface Entry {
  _id: string;
  generation: string;
  state: 'unprobed' | 'listed' | 'left_out';
  name: string;
  version?: string;
  item?: Item;
  leftOut?: LeftOut;
  /** Of the first address to probe. A `Retry-After` holds for all entries that share it. */
  origin?: string;
  notBefore?: Date;
  /** How often its server has asked for patience. */
  refusals: number;
  answered?: boolean;
}

const { Mixed } = Schema.Types;

const sourceSchema = new Schema<SourceState>({
  _id: String,
  live: Mixed,
  progress: Mixed,
  requested: Boolean,
  pause: Mixed,
  failure: Mixed,
});

const entrySchema = new Schema<Entry>({
  _id: String,
  generation: String,
  state: String,
  name: String,
  version: String,
  item: Mixed,
  leftOut: Mixed,
  origin: String,
  notBefore: Date,
  refusals: Number,
  answered: Boolean,
})
  .index({ generation: 1, state: 1, refusals: 1 })
  .index({ generation: 1, 'item.id': 1 });

/** Small enough that reading one batch delays no call. */
const BATCH_SIZE = 200;

export class CatalogStore {
  readonly sources: Model<SourceState>;
  readonly entries: Model<Entry>;

  constructor(database: Database) {
    this.sources = database.model('CatalogSource', sourceSchema, 'catalog_sources');
    this.entries = database.model('CatalogEntry', entrySchema, 'catalog_entries');
  }

  async stateOf(source: SyncedSource): Promise<SourceState> {
    return (await this.sources.findById(source).lean()) ?? { _id: source };
  }

  entriesOf(filter: { generation: string; state?: Entry['state'] }): AsyncIterable<Entry> {
    return this.entries.collection.find<Entry>(filter, { batchSize: BATCH_SIZE });
  }

  async *itemsOf(generation: string): AsyncGenerator<Item> {
    const listed = this.entries.collection.find<Required<Pick<Entry, 'item'>>>(
      { generation, state: 'listed' },
      { batchSize: BATCH_SIZE, projection: { _id: 0, item: 1 } },
    );
    for await (const { item } of listed) yield item;
  }

  async findItem(generations: string[], id: string): Promise<Item | undefined> {
    const filter = { generation: { $in: generations }, 'item.id': id, state: 'listed' } as const;
    return (await this.entries.findOne(filter).lean())?.item;
  }

  /** Past Mongoose's casting, which costs more than the write. A repeated write changes nothing. */
  async write(
    changes: (Pick<Entry, '_id'> & Partial<Entry>)[],
    mode: 'add' | 'change',
  ): Promise<void> {
    for (let start = 0; start < changes.length; start += BATCH_SIZE) {
      await this.entries.db.collection<Entry>(this.entries.collection.name).bulkWrite(
        changes.slice(start, start + BATCH_SIZE).map(({ _id, ...fields }) => ({
          updateOne:
            mode === 'add'
              ? { filter: { _id }, update: { $setOnInsert: fields }, upsert: true }
              : { filter: { _id }, update: { $set: fields } },
        })),
      );
    }
  }
}
