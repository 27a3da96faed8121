import { type Model, Schema } from 'mongoose';
import type { Database } from '../storage/database.ts';
import { hashToken } from '../vault/tokens.ts';
import type { Vault } from '../vault/vault.ts';

/** Strangers can make these, so past this many of a kind the oldest make room. */
const MOST_UNCLAIMED = 10_000;

interface Stored {
  _id: string;
  kind: string;
  sealed: string;
  grantId?: string;
  /** Of a refresh token: how many came before it. */
  generation?: number;
  usedAt?: Date;
  expiresAt?: Date;
}

const schema = new Schema<Stored>(
  {
    _id: String,
    kind: String,
    sealed: String,
    grantId: String,
    generation: Number,
    usedAt: Date,
    expiresAt: { type: Date, expires: 0 },
  },
  { versionKey: false },
)
  .index({ grantId: 1 }, { sparse: true })
  .index({ kind: 1, expiresAt: 1 });

/** Registered clients, open requests, codes and refresh tokens. Ids are hashed, the rest is sealed. */
export class ClientStore {
  readonly #rows: Model<Stored>;
  readonly #vault: Vault;

  constructor(database: Database, vault: Vault) {
    this.#rows = database.model('ClientSignIn', schema, 'client_sign_ins');
    this.#vault = vault;
  }

  async put(
    kind: string,
    id: string,
    value: object,
    { seconds, ...lineage }: Pick<Stored, 'grantId' | 'generation'> & { seconds: number },
  ): Promise<void> {
    const _id = keyOf(kind, id);
    const sealed = this.#vault.sealAsText(JSON.stringify(value), _id);
    const expiresAt = new Date(Date.now() + seconds * 1000);
    await this.#rows.updateOne({ _id }, { kind, sealed, expiresAt, ...lineage }, { upsert: true });
    if (lineage.grantId === undefined) await this.#makeRoom(kind);
  }

  async get(kind: string, id: string): Promise<{ value: object; usedAt?: Date } | undefined> {
    const stored = await this.#rows.findById(keyOf(kind, id)).lean();
    if (!stored) return undefined;
    const text = this.#vault.openText(stored.sealed, stored._id);
    return { value: JSON.parse(text) as object, usedAt: stored.usedAt };
  }

  /**
   * A refresh that was repeated has left twins. They are used up together, so that no second line
   * of tokens can live on unnoticed.
   * @returns whether this was its first use
   */
  async use(kind: string, id: string): Promise<boolean> {
    const unused = { usedAt: { $exists: false } };
    const now = { usedAt: new Date() };
    const used = await this.#rows.findOneAndUpdate({ _id: keyOf(kind, id), ...unused }, now).lean();
    if (used?.generation !== undefined) {
      const twins = { kind, grantId: used.grantId, generation: { $lte: used.generation } };
      await this.#rows.updateMany({ ...twins, ...unused }, now);
    }
    return used !== null;
  }

  async keepForGood(kind: string, id: string): Promise<void> {
    await this.#rows.updateOne({ _id: keyOf(kind, id) }, { $unset: { expiresAt: true } });
  }

  async remove(kind: string, id: string): Promise<void> {
    await this.#rows.deleteOne({ _id: keyOf(kind, id) });
  }

  async removeAllOf(grantId: string): Promise<void> {
    await this.#rows.deleteMany({ grantId });
  }

  async #makeRoom(kind: string): Promise<void> {
    const expiring = { kind, expiresAt: { $gt: new Date(0) } };
    const surplus = await this.#rows
      .find(expiring, { _id: true })
      .sort({ expiresAt: -1 })
      .skip(MOST_UNCLAIMED)
      .lean();
    if (surplus.length > 0)
      await this.#rows.deleteMany({ ...expiring, _id: { $in: surplus.map(({ _id }) => _id) } });
  }
}

function keyOf(kind: string, id: string): string {
  return `${kind} ${hashToken(id)}`;
}
