import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession, mongo } from 'mongoose';
import type { Logger } from 'pino';
import { Chain } from '../audit/chain.ts';
import { declareLinkIndex, type SealedRecord } from '../audit/model.ts';
import { mayFollow } from '../audit/succession.ts';
import { afterCommit, type Database, isConnected, within } from '../storage/database.ts';
import { lull } from '../turn.ts';
import type { Vault } from '../vault/vault.ts';
import { type CallRecord, RECORDS_COLLECTION } from './model.ts';
import { RecordWrites } from './writes.ts';

const WRITE_TIMEOUT_MS = 5_000;
/** One of twice the size would still be in good time. */
const QUICK_WRITE_MS = WRITE_TIMEOUT_MS / 4;
const RETRY_MS = 250;
const MAX_BACKLOG = 100_000;
/** A whole backlog in one write could outlast the time-out at every try, or outgrow a command. */
const RECORDS_A_WRITE = 1_000;
const FIRST_RECORDS_A_WRITE = 64;

/** A batch does not read what it replaces. Between the first two lies the repair's `unknown`. */
const VERSION = { added: 1, replaced: 3, kept: 4 };

class Batch {
  readonly added: CallRecord[] = [];
  readonly replaced: CallRecord[] = [];
  readonly written = Promise.withResolvers<void>();

  get isFull(): boolean {
    return this.added.length + this.replaced.length === RECORDS_A_WRITE;
  }
}

/** Writes records by group commit: all that arrive during one write go together in the next. */
export class Recorder {
  readonly #database: Database;
  readonly #records: mongo.Collection<SealedRecord>;
  readonly #writes: RecordWrites;
  readonly #vault: Vault;
  readonly #chain: Chain;
  readonly #log: Logger;
  readonly #waiting: Batch[] = [];
  #writing: Promise<void> | undefined;
  /** What could not be written, by id, until it can. Sealed once, so that every try is the same. */
  readonly #backlog = new Map<string, SealedRecord>();
  #recovering: Promise<void> | undefined;
  #isFailing = false;

  constructor(database: Database, vault: Vault, log: Logger) {
    declareLinkIndex(database);
    this.#vault = vault;
    this.#chain = new Chain(database, vault, log);
    this.#database = database;
    this.#records = database.getClient().db(database.name).collection(RECORDS_COLLECTION);
    this.#writes = new RecordWrites(database);
    this.#log = log;
  }

  /** While this is false, no new call may be dispatched. */
  get isWritable(): boolean {
    return !this.#isFailing && !this.#chain.isBehind && isConnected(this.#database);
  }

  /** Resolves once the record is durable. If it rejects, say what then happened with `keep`. */
  write(record: CallRecord, as: 'added' | 'replaced'): Promise<void> {
    if (!this.isWritable) return Promise.reject(new Error('Records cannot be written'));
    let batch = this.#waiting.at(-1);
    if (!batch || batch.isFull) this.#waiting.push((batch = new Batch()));
    batch[as].push(record);
    this.#writing ??= this.#writeBatches();
    return batch.written.promise;
  }

  /** For a record that must change together with something else. */
  async writeIn(session: ClientSession, record: CallRecord): Promise<void> {
    const { _id } = record;
    const stored = await this.#records.findOne({ _id }, { session });
    if (!mayFollow(this.#vault, stored, record)) {
      this.#log.error({ request: _id }, 'A record or its approval was changed outside Sluice');
      // With no seal, so that every verification reports it.
      const unsealed = { ...record, seal: undefined };
      await this.#records.replaceOne({ _id }, unsealed, { upsert: true, session });
      return;
    }
    const sealed = this.#chain.seal(record, (stored?.version ?? 0) + 1);
    await this.#records.replaceOne({ _id }, sealed, { upsert: true, session });
    afterCommit(session, () => this.#chain.add([sealed]));
  }

  /** For new records that must be stored together with something else. */
  async addIn(session: ClientSession, records: CallRecord[]): Promise<void> {
    const sealed = this.#seal(records, 'added');
    await this.#records.insertMany(sealed, { session });
    afterCommit(session, () => this.#chain.add(sealed));
  }

  /** Holds a record that could not be written, and refuses calls until records can be. */
  keep(record: CallRecord): void {
    // A flood of refusals must neither exhaust memory nor push out a call that ran.
    if (this.#backlog.size < MAX_BACKLOG || record.outcome !== 'rejected')
      this.#backlog.set(record._id, this.#chain.seal(record, VERSION.kept));
    this.#isFailing = true;
    this.#recovering ??= this.#recover();
  }

  async flushed(): Promise<void> {
    await this.#writing;
    await this.#recovering;
    await this.#chain.flush();
  }

  async #writeBatches(): Promise<void> {
    for (let batch; (batch = this.#waiting[0]);) {
      // The last batch's replies go out first, and calls that end meanwhile still join.
      await lull();
      this.#waiting.shift();
      await this.#store(batch).then(batch.written.resolve, batch.written.reject);
    }
    this.#writing = undefined;
  }

  async #recover(): Promise<void> {
    this.#log.error('Records cannot be written, so calls are refused');
    // A MongoDB that is only slow finishes no large write in time, and each try would slow it more.
    for (let most = FIRST_RECORDS_A_WRITE; this.#backlog.size > 0;) {
      if (this.#isFailing) await sleep(RETRY_MS, undefined, { ref: false });
      const records = this.#backlog.values().take(most).toArray();
      try {
        const startedAt = performance.now();
        await this.#storeKept(records);
        if (performance.now() - startedAt < QUICK_WRITE_MS)
          most = Math.min(2 * most, RECORDS_A_WRITE);
        for (const record of records)
          if (this.#backlog.get(record._id) === record) this.#backlog.delete(record._id);
        // Calls resume before the backlog is empty, or under load their refusals would refill it.
        this.#isFailing = false;
      } catch (error) {
        most = Math.ceil(most / 4);
        this.#isFailing = true;
        this.#log.debug({ err: error }, 'Records still cannot be written');
      }
    }
    this.#recovering = undefined;
    this.#log.info('Records are written again');
  }

  async #store(batch: Batch): Promise<void> {
    const added = this.#seal(batch.added, 'added');
    const replaced = this.#seal(batch.replaced, 'replaced');
    await within(WRITE_TIMEOUT_MS, this.#writes.store(added, replaced));
    this.#chain.add(added);
    this.#chain.add(replaced);
  }

  async #storeKept(kept: SealedRecord[]): Promise<void> {
    await within(WRITE_TIMEOUT_MS, this.#writes.storeAgain(kept));
    this.#chain.add(kept);
  }

  #seal(records: CallRecord[], as: 'added' | 'replaced'): SealedRecord[] {
    return records.map((record) => this.#chain.seal(record, VERSION[as]));
  }
}
