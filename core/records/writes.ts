import { mongo } from 'mongoose';
import type { SealedRecord } from '../audit/model.ts';
import { type Database, isDuplicateKey } from '../storage/database.ts';
import { RECORDS_COLLECTION } from './model.ts';

/**
 * Sends records as plain commands, and resolves once a majority has them. The driver's own writes
 * are retryable, for which MongoDB stores a second document with each, at a third more work.
 */
export class RecordWrites {
  readonly #database: mongo.Db;

  constructor(database: Database) {
    this.#database = database.getClient().db(database.name);
  }

  async store(added: SealedRecord[], replaced: SealedRecord[]): Promise<void> {
    const refusals = await Promise.all([
      added.length > 0 ? this.#send({ insert: RECORDS_COLLECTION, documents: added }) : [],
      replaced.length > 0 ? this.#send(replacing(replaced)) : [],
    ]).catch(() => undefined);
    // The driver waits here for the next primary, so that an election fails no call.
    if (!refusals) return this.storeAgain([...added, ...replaced]);
    const [refusal] = refusals.flat();
    if (refusal) throw refusal;
  }

  /** For records that may be there already, as they are or in a later version. */
  async storeAgain(records: SealedRecord[]): Promise<void> {
    const refusal = (await this.#send(replacing(records))).find((each) => !isDuplicateKey(each));
    if (refusal) throw refusal;
  }

  /** @returns why single records were refused. Any other failure rejects. */
  async #send(command: mongo.Document): Promise<mongo.MongoServerError[]> {
    const { writeErrors = [] } = (await this.#database.command(
      { ...command, ordered: false, writeConcern: { w: 'majority' } },
      { ignoreUndefined: true },
    )) as { writeErrors?: mongo.ErrorDescription[] };
    return writeErrors.map((error) => new mongo.MongoServerError(error));
  }
}

/** A write that was given up on may still arrive, and must not undo a later one. */
function replacing(records: SealedRecord[]): mongo.Document {
  const updates = records.map((record) => ({
    q: { _id: record._id, version: { $not: { $gt: record.version } } },
    u: record,
    upsert: true,
  }));
  return { update: RECORDS_COLLECTION, updates };
}
