import { type ClientSession, mongo } from 'mongoose';
import type { SealedRecord } from '../audit/model.ts';
import { type Database, inTransaction, isDuplicateKey } from '../storage/database.ts';
import { RECORDS_COLLECTION } from './model.ts';

/** Outside a transaction, MongoDB commits and logs each replacement alone. From here, that costs more. */
const MANY_REPLACED = 6;

interface Outcome {
  /** How many records it inserted or found. */
  n: number;
  writeErrors?: mongo.ErrorDescription[];
}

/**
 * Sends records as plain commands, and resolves once a majority has them. The driver's own writes
 * are retryable, for which MongoDB stores a second document with each, at a third more work.
 */
export class RecordWrites {
  readonly #database: Database;
  readonly #commands: mongo.Db;

  constructor(database: Database) {
    this.#database = database;
    this.#commands = database.getClient().db(database.name);
  }

  async store(added: SealedRecord[], replaced: SealedRecord[]): Promise<void> {
    const commands: mongo.Document[] = [];
    if (added.length > 0) commands.push({ insert: RECORDS_COLLECTION, documents: added });
    if (replaced.length > 0) commands.push(replacingAll(replaced));
    const sending =
      replaced.length < MANY_REPLACED
        ? Promise.all(commands.map((command) => this.#send(command)))
        : this.#sendTogether(commands);
    const outcomes = await sending
      // An intent is missing if its write failed, and the call was refused for it.
      .then(async (first) =>
        isShort(first, added.length + replaced.length)
          ? [await this.#send(upserting(replaced))]
          : first,
      )
      .catch(() => undefined);
    // The driver waits here for the next primary, so that an election fails no call.
    if (!outcomes) return this.storeAgain([...added, ...replaced]);
    throwFirst(outcomes.flatMap(refusalsIn));
  }

  /** For records that may be there already, as they are or in a later version. */
  async storeAgain(records: SealedRecord[]): Promise<void> {
    const refusals = refusalsIn(await this.#send(upserting(records)));
    throwFirst(refusals.filter((refusal) => !isDuplicateKey(refusal)));
  }

  #sendTogether(commands: mongo.Document[]): Promise<Outcome[]> {
    return inTransaction(this.#database, async (session) => {
      const outcomes = [];
      for (const command of commands) {
        const outcome = await this.#send(command, session);
        if (outcome.writeErrors) return session.abortTransaction().then(() => [outcome]);
        outcomes.push(outcome);
      }
      return outcomes;
    });
  }

  #send(command: mongo.Document, session?: ClientSession): Promise<Outcome> {
    return this.#commands.command(
      { ...command, ordered: false, writeConcern: session ? undefined : { w: 'majority' } },
      { ignoreUndefined: true, session },
    ) as Promise<Outcome>;
  }
}

function refusalsIn({ writeErrors = [] }: Outcome): mongo.MongoServerError[] {
  return writeErrors.map((error) => new mongo.MongoServerError(error));
}

/** Whether records were passed over with no refusal. */
function isShort(outcomes: Outcome[], count: number): boolean {
  const stored = outcomes.reduce((sum, { n }) => sum + n, 0);
  return stored < count && outcomes.every(({ writeErrors }) => !writeErrors);
}

function throwFirst([refusal]: Error[]): void {
  if (refusal) throw refusal;
}

function upserting(records: SealedRecord[]): mongo.Document {
  const updates = records.map((record) => ({
    q: { _id: record._id, ...noLaterThan(record) },
    u: record,
    upsert: true,
  }));
  return { update: RECORDS_COLLECTION, updates };
}

/** For records of one version. As one statement, since MongoDB plans each statement afresh. */
function replacingAll(records: SealedRecord[]): mongo.Document {
  const ids = records.map(({ _id }) => _id);
  const statement = {
    q: { _id: { $in: ids }, ...noLaterThan(records[0] as SealedRecord) },
    c: { ids, records },
    u: [{ $replaceWith: { $arrayElemAt: ['$$records', { $indexOfArray: ['$$ids', '$_id'] }] } }],
    multi: true,
    hint: '_id_',
  };
  return { update: RECORDS_COLLECTION, updates: [statement] };
}

/** A write that was given up on may still arrive, and must not undo a later one. */
function noLaterThan({ version }: SealedRecord): mongo.Document {
  return { version: { $not: { $gt: version } } };
}
