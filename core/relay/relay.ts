import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type Model, Schema } from 'mongoose';
import type { Logger } from 'pino';
import { parseJson } from '../json/parse.ts';
import type { JsonObject } from '../json/value.ts';
import { Batcher } from '../storage/batcher.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import { watchCollection } from '../storage/watch.ts';
import type { Vault } from '../vault/vault.ts';

const COLLECTION = 'relay';
const KEPT_MS = 60_000;
/** A result may be twice as large as a MongoDB document. */
const PART_BYTES = 4 * 1024 * 1024;
/** Past this many unwritten messages on a topic, those that are only a courtesy are dropped. */
const MAX_UNWRITTEN = 64;

/** A message's id is `<address>/<id>`. Its further parts add `/<position>`, and are written first. */
interface Part {
  _id: string;
  sealed: Buffer;
  at: Date;
}

const partSchema = new Schema<Part>(
  { _id: String, sealed: Buffer, at: { type: Date, expires: KEPT_MS / 1000 } },
  { versionKey: false },
);

export type Receiver = (message: JsonObject) => void;

/** Messages between Sluice's processes, through MongoDB: sealed, in order, and kept for a minute. */
export class Relay {
  readonly #database: Database;
  readonly #parts: Model<Part>;
  readonly #vault: Vault;
  readonly #log: Logger;
  readonly #receivers = new Map<string, Set<Receiver>>();
  readonly #seen = new LRUCache<string, true>({
    maxSize: 100_000,
    sizeCalculation: () => 1,
    ttl: 3 * KEPT_MS,
  });
  readonly #unwritten = new Map<string, number>();
  readonly #writes: Batcher<Part[], void>;
  readonly #since = new Date();
  #reading: Promise<void> = Promise.resolve();

  constructor(database: Database, vault: Vault, log: Logger) {
    this.#database = database;
    this.#parts = database.model('RelayPart', partSchema, COLLECTION);
    this.#vault = vault;
    this.#log = log;
    this.#writes = new Batcher<Part[], void>(async (messages) => {
      await this.#parts.insertMany(messages.flat(), { lean: true, ordered: true });
      return [];
    });
  }

  follow(signal: AbortSignal): void {
    const onChange = (id?: string) => {
      this.#reading = this.#reading
        .then(() => (id === undefined ? this.#readMissed() : this.#read(id)))
        .catch((error: unknown) => this.#log.warn({ err: error }, 'A relayed message was lost'));
    };
    const match = { operationType: 'insert' };
    void watchCollection(this.#database, { collection: COLLECTION, match, onChange }, signal);
  }

  /** @returns the function that ends it */
  subscribe(topic: string, receiver: Receiver): () => void {
    const address = addressOf(topic);
    const receivers = this.#receivers.get(address) ?? new Set();
    this.#receivers.set(address, receivers.add(receiver));
    return () => {
      if (receivers.delete(receiver) && receivers.size === 0) this.#receivers.delete(address);
    };
  }

  /** @returns the topic's next message, or nothing if `signal` aborts first */
  next(topic: string, signal: AbortSignal): Promise<JsonObject | undefined> {
    return new Promise((resolve) => {
      const end = (message?: JsonObject) => {
        unsubscribe();
        signal.removeEventListener('abort', giveUp);
        resolve(message);
      };
      const giveUp = () => end();
      const unsubscribe = this.subscribe(topic, end);
      if (signal.aborted) end();
      else signal.addEventListener('abort', giveUp);
    });
  }

  /** For a topic that one process listens to. If that is this one, MongoDB is left out. */
  async send(topic: string, message: JsonObject): Promise<void> {
    const address = addressOf(topic);
    if (!this.#deliver(address, message)) await this.#write(address, message);
  }

  async broadcast(topic: string, message: JsonObject): Promise<void> {
    const address = addressOf(topic);
    this.#deliver(address, message);
    await this.#write(address, message);
  }

  /** A broadcast that nobody waits for, and that a flood or an outage may drop. */
  offer(topic: string, message: JsonObject): void {
    const address = addressOf(topic);
    this.#deliver(address, message);
    if ((this.#unwritten.get(address) ?? 0) < MAX_UNWRITTEN)
      this.#write(address, message).catch(() => {});
  }

  #deliver(address: string, message: JsonObject): boolean {
    const receivers = this.#receivers.get(address);
    receivers?.forEach((receiver) => receiver(message));
    return receivers !== undefined;
  }

  async #write(address: string, message: JsonObject): Promise<void> {
    const id = `${address}/${newId()}`;
    this.#seen.set(id, true);
    const sealed = this.#vault.seal(JSON.stringify(message), id);
    const at = new Date();
    const parts = Array.from({ length: Math.ceil(sealed.length / PART_BYTES) }, (_, position) => ({
      _id: position === 0 ? id : `${id}/${String(position).padStart(3, '0')}`,
      sealed: sealed.subarray(position * PART_BYTES, (position + 1) * PART_BYTES),
      at,
    }));
    this.#countUnwritten(address, 1);
    try {
      await this.#writes.submit(parts.toReversed());
    } finally {
      this.#countUnwritten(address, -1);
    }
  }

  #countUnwritten(address: string, change: number): void {
    const count = (this.#unwritten.get(address) ?? 0) + change;
    if (count > 0) this.#unwritten.set(address, count);
    else this.#unwritten.delete(address);
  }

  async #read(id: string): Promise<void> {
    const [address = '', , position] = id.split('/');
    if (position !== undefined || this.#seen.has(id)) return;
    const parts = this.#receivers.has(address)
      ? await answerTo(this.#parts.find({ _id: { $gte: id, $lt: `${id}~` } }).sort({ _id: 1 }))
      : [];
    this.#seen.set(id, true);
    if (parts.length === 0) return;
    const text = this.#vault.open(Buffer.concat(parts.map((part) => part.sealed)), id);
    this.#deliver(address, parseJson(text, Infinity) as JsonObject);
  }

  async #readMissed(): Promise<void> {
    const kept = await answerTo(
      this.#parts
        .find({ at: { $gte: this.#since } }, { _id: 1 })
        .sort({ _id: 1 })
        .lean(),
    );
    for (const { _id } of kept) await this.#read(_id);
  }
}

/** A topic may hold an agent's text, of any length. */
function addressOf(topic: string): string {
  return hash('sha256', topic, 'base64url');
}
