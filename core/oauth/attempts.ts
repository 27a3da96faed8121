import { type Model, Schema } from 'mongoose';
import type { Database } from '../storage/database.ts';
import { hashToken } from '../vault/tokens.ts';
import type { Vault } from '../vault/vault.ts';
import type { OAuthClient, Subject } from './model.ts';

/** Time to sign in at the vendor, with a password to reset on the way. */
const ATTEMPT_MS = 30 * 60_000;

/** An authorization that someone began, while they are at the vendor's site. */
export interface Attempt {
  subject: Subject;
  person: string;
  client: OAuthClient;
  scope?: string;
  codeVerifier: string;
  redirectUri: string;
}

interface Stored {
  /** The hash of its `state`. */
  _id: string;
  sealed: string;
  expiresAt: Date;
}

const attemptSchema = new Schema<Stored>(
  { _id: String, sealed: String, expiresAt: { type: Date, expires: 0 } },
  { versionKey: false },
);

export class Attempts {
  readonly #attempts: Model<Stored>;
  readonly #vault: Vault;

  constructor(database: Database, vault: Vault) {
    this.#attempts = database.model('OAuthAttempt', attemptSchema, 'oauth_attempts');
    this.#vault = vault;
  }

  async add(state: string, attempt: Attempt): Promise<void> {
    const _id = hashToken(state);
    const sealed = this.#vault.sealAsText(JSON.stringify(attempt), `attempt ${_id}`);
    await this.#attempts.create({ _id, sealed, expiresAt: new Date(Date.now() + ATTEMPT_MS) });
  }

  /** Whoever presents a `state` uses it up, whatever comes of it. */
  async take(state: string): Promise<Attempt | undefined> {
    const _id = hashToken(state);
    const stored = await this.#attempts.findOneAndDelete({ _id }).lean();
    if (!stored || stored.expiresAt <= new Date()) return undefined;
    return JSON.parse(this.#vault.openText(stored.sealed, `attempt ${_id}`)) as Attempt;
  }
}
