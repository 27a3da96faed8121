import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession, mongo } from 'mongoose';
import type { Logger } from 'pino';
import { type Database, isConnected, within } from '../storage/database.ts';
import { type CallRecord, RECORDS_COLLECTION } from './model.ts';

const WRITE_TIMEOUT_MS = 5_000;
const RETRY_MS = 250;
const MAX_BACKLOG = 100_000;
/** A whole backlog in one write could outlast the time-out at every try. */
const BACKLOG_SLICE = 1_000;

class Batch {
  readonly added: CallRecord[] = [];
  readonly replaced: CallRecord[] = [];
  readonly written = Promise.withResolvers<void>();
}

/** Writes records by group commit: all that arrive during one write go together in the next. */
export class Recorder {
  readonly #database: Database;
  readonly #records: mongo.Collection<CallRecord>;
  readonly #log: Logger;
  #next: Batch | undefined;
  #writing: Promise<void> | undefined;
  /** What could not be written, by id, until it can. */
  readonly #backlog = new Map<string, CallRecord>();
  #recovering: Promise<void> | undefined;
  #isFailing = false;

  constructor(database: Database, log: Logger) {
    this.#database = database;
    this.#records = database.getClient().db(database.name).collection(RECORDS_COLLECTION);
    this.#log = log;
  }

  /** While this is false, no new call may be dispatched. */
  get isWritable(): boolean {
    return !this.#isFailing && isConnected(this.#database);
  }

  /** Resolves once the record is durable. If it rejects, say what then happened with `keep`. */
  write(record: CallRecord, as: 'added' | 'replaced'): Promise<void> {
    if (!this.isWritable) return Promise.reject(new Error('Records cannot be written'));
    const batch = (this.#next ??= new Batch());
    batch[as].push(record);
    this.#writing ??= this.#writeBatches();
    return batch.written.promise;
  }

  /** For a record that must change together with something else. */
  async writeIn(session: ClientSession, record: CallRecord): Promise<void> {
    await this.#records.replaceOne({ _id: record._id }, record, { upsert: true, session });
  }

  /** Holds a record that could not be written, and refuses calls until records can be. */
  keep(record: CallRecord): void {
    // A flood of refusals must neither exhaust memory nor push out a call that ran.
    if (this.#backlog.size < MAX_BACKLOG || record.outcome !== 'rejected')
      this.#backlog.set(record._id, record);
    this.#isFailing = true;
    this.#recovering ??= this.#recover();
  }

  async flushed(): Promise<void> {
    await this.#writing;
    await this.#recovering;
  }

  async #writeBatches(): Promise<void> {
    // Calls that arrived in the same turn of the event loop share the first batch.
    await nextTurn();
    for (let batch = this.#next; batch; batch = this.#next) {
      this.#next = undefined;
      await this.#store(batch.added, batch.replaced).then(
        batch.written.resolve,
        batch.written.reject,
      );
    }
    this.#writing = undefined;
  }

  async #recover(): Promise<void> {
    this.#log.error('Records cannot be written, so calls are refused');
    while (this.#backlog.size > 0) {
      if (this.#isFailing) await sleep(RETRY_MS, undefined, { ref: false });
      const records = this.#backlog.values().take(BACKLOG_SLICE).toArray();
      try {
        await this.#store([], records);
        for (const record of records)
          if (this.#backlog.get(record._id) === record) this.#backlog.delete(record._id);
        // Calls resume before the backlog is empty, or under load their refusals would refill it.
        this.#isFailing = false;
      } catch (error) {
        this.#isFailing = true;
        this.#log.debug({ err: error }, 'Records still cannot be written');
      }
    }
    this.#recovering = undefined;
    this.#log.info('Records are written again');
  }

  async #store(added: CallRecord[], replaced: CallRecord[]): Promise<void> {
    const operations = [
      ...added.map((document) => ({ insertOne: { document } })),
      ...replaced.map((record) => ({
        replaceOne: { filter: { _id: record._id }, replacement: record, upsert: true },
      })),
    ];
    await within(WRITE_TIMEOUT_MS, this.#records.bulkWrite(operations));
  }
}
