import { type ClientSession, type Model, Schema } from 'mongoose';
import { type Database, inTransaction } from '../storage/database.ts';
import { watchCollection } from '../storage/watch.ts';
import type { Write } from './snapshot.ts';

/** A row, or the mark of a removed one, with the revision that last wrote it. */
interface Entry {
  _id: string;
  revision: number;
  write?: Write;
}

const COLLECTION = 'organization';
/** The one entry with no row. Every change moves it, which puts all changes in one order. */
const HEAD = 'revision';

/** Calls get their turn between batches, and a start never holds all the rows' bytes as well. */
const READ_AT_ONCE = 500;

const entrySchema = new Schema<Entry>({
  _id: String,
  revision: { type: Number, index: true },
  write: Schema.Types.Mixed,
});

export class OrganizationStore {
  readonly #database: Database;
  readonly #entries: Model<Entry>;

  constructor(database: Database) {
    this.#database = database;
    this.#entries = database.model('Entry', entrySchema, COLLECTION);
  }

  /** All that changed after `revision`, as of one instant. */
  async readSince(revision: number): Promise<{ revision: number; writes: Write[] }> {
    const entries = await this.#database
      .getClient()
      .withSession({ snapshot: true }, (session) =>
        this.#entries
          .find({ revision: { $gt: revision } }, null, { session, batchSize: READ_AT_ONCE })
          .lean(),
      );
    return {
      revision: entries.find((entry) => entry._id === HEAD)?.revision ?? revision,
      writes: entries.flatMap((entry) => entry.write ?? []),
    };
  }

  /** @returns false if another change came first, in which case nothing was written */
  commit(
    base: number,
    writes: Write[],
    alongside: (session: ClientSession) => Promise<void>,
  ): Promise<boolean> {
    const revision = base + 1;
    const entries = this.#database.collection<Entry>(COLLECTION);
    const replacements = writes.map((write) => ({
      replaceOne: {
        filter: { _id: `${write.kind}/${write.id}` },
        replacement: { revision, write },
        upsert: true,
      },
    }));
    return inTransaction(this.#database, async (session) => {
      const head = await entries.updateOne(
        { _id: HEAD, revision: base },
        { $set: { revision } },
        { session },
      );
      if (head.matchedCount === 0) return false;
      await entries.bulkWrite(replacements, { session });
      await alongside(session);
      return true;
    });
  }

  watch(onChange: () => void, signal: AbortSignal): Promise<void> {
    const match = { 'documentKey._id': HEAD };
    return watchCollection(this.#database, { collection: COLLECTION, match, onChange }, signal);
  }
}
