import { type ClientSession, type Model, type mongo, Schema } from 'mongoose';
import { parseJson } from '../json/parse.ts';
import type { Json } from '../json/value.ts';
import { Batcher } from '../storage/batcher.ts';
import { answerTo, type Database, inTransaction, isDatabaseError } from '../storage/database.ts';
import type { Vault } from './vault.ts';

/** A result may be twice as large as a MongoDB document. */
const CHUNK_BYTES = 4 * 1024 * 1024;
/** A larger one goes alone, so that small ones do not wait for it. */
const BATCHED_BYTES = 64 * 1024;
const RESEALED_AT_ONCE = 500;

interface Chunk {
  payload: string;
  position: number;
  sealed: Buffer;
  expiresAt?: Date;
}

type StoredChunk = mongo.WithId<Chunk>;

const chunkSchema = new Schema<Chunk>(
  { payload: String, position: Number, sealed: Buffer, expiresAt: Date },
  { versionKey: false },
)
  .index({ payload: 1, position: 1 }, { unique: true })
  .index({ expiresAt: 1 }, { sparse: true, expireAfterSeconds: 0 });

/** Arguments and results that must be kept: encrypted, of any size, with their digits whole. */
export class Payloads {
  readonly #chunks: Model<Chunk>;
  readonly #vault: Vault;
  readonly #batches = new Batcher<Chunk, undefined>(async (chunks) => {
    await this.#chunks.collection.insertMany(chunks);
    return [];
  });

  constructor(database: Database, vault: Vault) {
    this.#chunks = database.model('PayloadChunk', chunkSchema, 'payloads');
    this.#vault = vault;
  }

  async write(
    payload: string,
    value: Json,
    session?: ClientSession,
    expiresAt?: Date,
  ): Promise<void> {
    const chunks = this.#chunksOf(payload, value, expiresAt);
    await this.#chunks.insertMany(chunks, { session, lean: true });
  }

  /** For a payload with a new name: those that are written at once share a round trip, and its fate. */
  async writeInBatch(payload: string, value: Json): Promise<void> {
    const chunks = this.#chunksOf(payload, value);
    const [first] = chunks;
    if (first && first.sealed.length <= BATCHED_BYTES) await this.#batches.submit(first);
    else await this.#chunks.collection.insertMany(chunks);
  }

  async remove(payload: string): Promise<void> {
    await answerTo(this.#chunks.deleteMany({ payload }));
  }

  async read(payload: string): Promise<Json | undefined> {
    // A rotation may replace the chunks between the reading of one and of the next.
    const text = await this.#text(payload).catch((error: unknown) => {
      if (isDatabaseError(error)) throw error;
      return this.#text(payload);
    });
    // Its depth was limited when it came in, and it has been wrapped since.
    return text === undefined ? undefined : parseJson(text, Infinity);
  }

  /** Replaces each payload with what `reseal` makes of it, which has the same length. */
  async reseal(reseal: (sealed: Buffer, context: string) => Buffer | undefined): Promise<void> {
    const chunks = this.#chunks.db.collection<StoredChunk>(this.#chunks.collection.name);
    let updates: mongo.AnyBulkWriteOperation<StoredChunk>[] = [];
    let bytes = 0;
    // Together, since a payload with chunks under two keys would open with neither.
    const store = async () => {
      await inTransaction(this.#chunks.db, (session) => chunks.bulkWrite(updates, { session }));
      [updates, bytes] = [[], 0];
    };
    const inBuffers = { promoteBuffers: true };
    for await (const first of chunks.find({ position: 0 }, inBuffers)) {
      const { payload } = first;
      const parts =
        first.sealed.length < CHUNK_BYTES
          ? [first]
          : await chunks.find({ payload }, inBuffers).sort({ position: 1 }).toArray();
      const fresh = parts.length > 0 && reseal(joined(parts), payload);
      if (!fresh) continue;
      for (const { _id, position } of parts) {
        const update = { $set: { sealed: chunkOf(fresh, position) } };
        updates.push({ updateOne: { filter: { _id }, update } });
      }
      bytes += fresh.length;
      if (updates.length >= RESEALED_AT_ONCE || bytes >= CHUNK_BYTES) await store();
    }
    if (updates.length > 0) await store();
  }

  #chunksOf(payload: string, value: Json, expiresAt?: Date): Chunk[] {
    const sealed = this.#vault.seal(JSON.stringify(value), payload);
    return Array.from({ length: Math.ceil(sealed.length / CHUNK_BYTES) }, (_, position) => ({
      payload,
      position,
      sealed: chunkOf(sealed, position),
      expiresAt,
    }));
  }

  async #text(payload: string): Promise<string | undefined> {
    const chunks = await answerTo(this.#chunks.find({ payload }).sort({ position: 1 }));
    return chunks.length === 0 ? undefined : this.#vault.open(joined(chunks), payload);
  }
}

function chunkOf(sealed: Buffer, position: number): Buffer {
  return sealed.subarray(position * CHUNK_BYTES, (position + 1) * CHUNK_BYTES);
}

function joined(chunks: Chunk[]): Buffer {
  return Buffer.concat(chunks.map((chunk) => chunk.sealed));
}
