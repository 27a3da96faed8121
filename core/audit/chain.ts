import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import type { Logger } from 'pino';
import type { CallRecord } from '../records/model.ts';
import { answerTo, type Database, isDuplicateKey } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import type { Vault } from '../vault/vault.ts';
import {
  auditCollections,
  type Link,
  linkId,
  momentOf,
  type SealedRecord,
  type Tip,
} from './model.ts';
import { entryOf, idIn, sealRecord } from './seal.ts';
import { sign } from './signatures.ts';

const LINK_EVERY_MS = 1_000;
const RETRY_MS = 500;
const ENTRIES_A_LINK = 20_000;
const MAX_UNLINKED = 500_000;

/**
 * One process's chain. A record's seal shows a change, and the links show a removal or an older
 * version. A link lists only writes that MongoDB confirmed, so no failure leaves a hole, and it is
 * written apart from them, so no call waits for it.
 */
export class Chain {
  readonly #links: mongo.Collection<Link>;
  readonly #vault: Vault;
  readonly #log: Logger;
  #tip: Tip = { chain: newId(), number: 0, upTo: '' };
  readonly #unlinked: string[] = [];
  /** Each new record names one of these, which covers the second that a crash leaves unlinked. */
  readonly #unnamed: string[] = [];
  #timer: NodeJS.Timeout | undefined;
  #linking: Promise<void> = Promise.resolve();

  constructor(database: Database, vault: Vault, log: Logger) {
    this.#links = auditCollections(database).links;
    this.#vault = vault;
    this.#log = log;
  }

  get tip(): Tip {
    return this.#tip;
  }

  get isBehind(): boolean {
    return this.#unlinked.length > MAX_UNLINKED;
  }

  seal(record: CallRecord, version: number): SealedRecord {
    // A pending record will be replaced, and what it named would be forgotten.
    const after = record.outcome === 'pending' ? '' : (this.#unnamed.pop() ?? '');
    return sealRecord(this.#vault, record, version, { tip: this.#tip, after });
  }

  /** Call this only for what is durable. */
  add(records: SealedRecord[]): void {
    for (const record of records) {
      this.#unlinked.push(entryOf(record));
      if (record.outcome !== 'pending') this.#unnamed.push(record._id);
    }
    this.#timer ??= setTimeout(() => void this.flush(), LINK_EVERY_MS).unref();
  }

  /** Links entries for what other processes wrote. */
  adopt(entries: string[]): Promise<void> {
    this.#unlinked.push(...entries);
    return this.flush();
  }

  /** Resolves once all that was added is in a stored link, however long that takes. */
  flush(): Promise<void> {
    this.#linking = this.#linking.then(async () => {
      clearTimeout(this.#timer);
      this.#timer = undefined;
      for (let left = this.#unlinked.length; left > 0; left -= ENTRIES_A_LINK)
        await this.#append(this.#unlinked.splice(0, Math.min(left, ENTRIES_A_LINK)));
    });
    return this.#linking;
  }

  async #append(entries: string[]): Promise<void> {
    const { chain, upTo: earlier, mac: previous = '' } = this.#tip;
    const number = this.#tip.number + 1;
    const upTo = momentOf(entries.reduce((a, b) => (a > b ? a : b), earlier));
    const lowest = idIn(entries.reduce((a, b) => (a < b ? a : b)));
    const link = sign(this.#vault, 'link', {
      _id: linkId({ chain, number }),
      chain,
      number,
      previous,
      earlier,
      upTo,
      lowest,
      entries: entries.join(' '),
    });
    for (let failures = 0; ; failures++) {
      try {
        await answerTo(this.#links.insertOne(link));
        break;
      } catch (error) {
        // An earlier try arrived after all.
        if (isDuplicateKey(error)) break;
        if (failures === 0) this.#log.warn({ err: error }, 'Records are not chained yet');
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
    this.#tip = { chain, number, upTo, mac: link.mac };
  }
}
