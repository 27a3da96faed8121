import { type ClientSession, type Model, Schema } from 'mongoose';
import { parseJson } from '../json/parse.ts';
import type { Json } from '../json/value.ts';
import { answerTo, type Database } from '../storage/database.ts';
import type { Vault } from './vault.ts';

/** A result may be twice as large as a MongoDB document. */
const CHUNK_BYTES = 4 * 1024 * 1024;

interface Chunk {
  payload: string;
  position: number;
  sealed: Buffer;
  expiresAt?: Date;
}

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
    const sealed = this.#vault.seal(JSON.stringify(value), payload);
    const chunks = Array.from(
      { length: Math.ceil(sealed.length / CHUNK_BYTES) },
      (_, position) => ({
        payload,
        position,
        sealed: sealed.subarray(position * CHUNK_BYTES, (position + 1) * CHUNK_BYTES),
        expiresAt,
      }),
    );
    await this.#chunks.insertMany(chunks, { session, lean: true });
  }

  async remove(payload: string): Promise<void> {
    await answerTo(this.#chunks.deleteMany({ payload }));
  }

  async read(payload: string): Promise<Json | undefined> {
    const chunks = await answerTo(this.#chunks.find({ payload }).sort({ position: 1 }));
    if (chunks.length === 0) return undefined;
    const text = this.#vault.open(Buffer.concat(chunks.map((chunk) => chunk.sealed)), payload);
    // Its depth was limited when it came in, and it has been wrapped since.
    return parseJson(text, Infinity);
  }
}
