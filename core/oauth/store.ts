import type { mongo } from 'mongoose';
import type { Database } from '../storage/database.ts';
import { watchCollection } from '../storage/watch.ts';
import type { Vault } from '../vault/vault.ts';
import type { Grant, Issued } from './model.ts';

const COLLECTION = 'oauth_grants';
/** How long the others wait for a holder that has died. One that lives prolongs it. */
export const LEASE_MS = 30_000;

type Secrets = Pick<Grant, 'client' | 'tokens'>;
type Stored = Omit<Grant, keyof Secrets> & { sealed: string; leasedUntil?: number };
type Notes = Pick<Partial<Grant>, 'error' | 'expired' | 'failures' | 'orphanedAt' | 'renewAt'>;
/** What holds for an authorization through all its renewals. */
type Marks = Pick<
  Grant,
  'disconnected' | 'missingScope' | 'orphanedAt' | 'refused' | 'suspendedAt' | 'workflowOwed'
>;

/**
 * Grants stay out of the organization's snapshot, because renewing one changes nothing that an
 * admin configured. A write to a grant holds only while it still has the tokens that the writer
 * read, so nobody who comes late can undo a renewal.
 */
export class GrantStore {
  readonly #database: Database;
  readonly #grants: mongo.Collection<Stored>;
  readonly #vault: Vault;

  constructor(database: Database, vault: Vault) {
    this.#database = database;
    this.#grants = database.collection<Stored>(COLLECTION);
    this.#vault = vault;
  }

  async read(id: string): Promise<Grant | undefined> {
    const stored = await this.#grants.findOne({ _id: id });
    return stored ? this.#open(stored) : undefined;
  }

  async readAll(): Promise<Grant[]> {
    return (await this.#grants.find().toArray()).map((stored) => this.#open(stored));
  }

  /** @returns the grant that it replaces */
  async put({ client, tokens, ...facts }: Grant): Promise<Grant | undefined> {
    const replaced = await this.#grants.findOneAndReplace(
      { _id: facts._id },
      { ...facts, sealed: this.#seal(facts._id, { client, tokens }) },
      { upsert: true },
    );
    return replaced ? this.#open(replaced) : undefined;
  }

  /** @returns whether the caller alone may now use the grant's refresh token */
  async lease(grant: Grant): Promise<boolean> {
    const now = Date.now();
    const { matchedCount } = await this.#grants.updateOne(
      { ...unchanged(grant), failures: grant.failures, leasedUntil: { $not: { $gt: now } } },
      { $set: { leasedUntil: now + LEASE_MS } },
    );
    return matchedCount === 1;
  }

  async prolongLease(grant: Grant): Promise<void> {
    await this.#grants.updateOne(
      { ...unchanged(grant), leasedUntil: { $exists: true } },
      { $set: { leasedUntil: Date.now() + LEASE_MS } },
    );
  }

  /** Ends the lease. */
  async storeRenewal(grant: Grant, { tokens, ...times }: Issued): Promise<void> {
    const { _id, client } = grant;
    await this.#grants.updateOne(unchanged(grant), {
      $set: { ...times, sealed: this.#seal(_id, { client, tokens }), failures: 0 },
      $inc: { renewals: 1 },
      $unset: {
        leasedUntil: true,
        expired: true,
        error: true,
        ...(times.expiresAt === undefined && { expiresAt: true, renewAt: true }),
      },
    });
  }

  /** @returns whether the grant still had the same tokens, so that the notes were stored */
  async release(grant: Grant, notes: Notes): Promise<boolean> {
    const { matchedCount } = await this.#grants.updateOne(unchanged(grant), {
      $set: notes,
      $unset: { leasedUntil: true },
    });
    return matchedCount === 1;
  }

  async mark({ _id, authorization }: Grant, marks: Marks): Promise<void> {
    await this.#grants.updateOne({ _id, authorization }, { $set: marks });
  }

  async unmark({ _id, authorization }: Grant, mark: keyof Marks): Promise<void> {
    await this.#grants.updateOne({ _id, authorization }, { $unset: { [mark]: true } });
  }

  async remove(grant: Grant): Promise<void> {
    await this.#grants.deleteOne(unchanged(grant));
  }

  watch(onChange: (id?: string) => void, signal: AbortSignal): Promise<void> {
    return watchCollection(this.#database, { collection: COLLECTION, onChange }, signal);
  }

  #seal(id: string, secrets: Secrets): string {
    return this.#vault.sealAsText(JSON.stringify(secrets), `grant ${id}`);
  }

  #open({ sealed, leasedUntil: _, ...facts }: Stored): Grant {
    const secrets = this.#vault.openText(sealed, `grant ${facts._id}`);
    return { ...facts, ...(JSON.parse(secrets) as Secrets) };
  }
}

function unchanged({ _id, authorization, renewals }: Grant): mongo.Filter<Stored> {
  return { _id, authorization, renewals };
}
