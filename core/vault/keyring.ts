import type { mongo } from 'mongoose';
import { StartupError } from '../problem.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import { watchCollection } from '../storage/watch.ts';
import { newDataKey, type Ring, type SecretKeys, unwrapRing, vaultOf, wrapRing } from './ring.ts';
import type { Vault } from './vault.ts';

export const KEYRING_COLLECTION = 'keyring';
export const KEYRING_ID = 'keyring';

const CONFIRM_EVERY_MS = 5_000;

export interface StoredKeyring {
  _id: typeof KEYRING_ID;
  /** Absent only while a restore is under way, so that nothing starts on half a database. */
  ring?: string;
  /** The ring with one more key, which processes open with but do not seal with yet. */
  next?: string;
  /** Names the step that a rotation waits for every process to have taken. */
  step?: string;
  /** The last step that each process took. */
  taken?: Record<string, string>;
}

export function keyringOf(database: Database): mongo.Collection<StoredKeyring> {
  return database.getClient().db(database.name).collection(KEYRING_COLLECTION);
}

/** Keeps this process's vault in step with the stored data keys. */
export class Keyring {
  readonly vault: Vault;
  /** Asked anew each time, since a rotation replaces a generated key in its file. */
  readonly secretKeys: () => SecretKeys;
  readonly #database: Database;
  readonly #stored: mongo.Collection<StoredKeyring>;
  #reading: Promise<unknown> = Promise.resolve();

  private constructor(database: Database, secretKeys: () => SecretKeys, vault: Vault) {
    this.vault = vault;
    this.secretKeys = secretKeys;
    this.#database = database;
    this.#stored = keyringOf(database);
  }

  /** Makes the first data key of a new database. With the wrong secret key it has written nothing. */
  static async unlock(
    database: Database,
    secretKeys: (isNewDatabase: boolean) => SecretKeys,
  ): Promise<Keyring> {
    const collection = keyringOf(database);
    const stored =
      (await collection.findOne({ _id: KEYRING_ID })) ??
      (await collection.findOneAndUpdate(
        { _id: KEYRING_ID },
        { $setOnInsert: { ring: wrapRing([newDataKey()], secretKeys(true)) } },
        { upsert: true, returnDocument: 'after' },
      ));
    const vault = vaultOf(openRing(stored, secretKeys(false)));
    const keyring = new Keyring(database, () => secretKeys(false), vault);
    await keyring.#catchUp();
    return keyring;
  }

  follow(processId: string, signal: AbortSignal): void {
    // What fails now is tried again at the next tick, and a rotation waits for it.
    const onChange = () => void this.#catchUp(processId).catch(() => {});
    const confirming = setInterval(onChange, CONFIRM_EVERY_MS);
    signal.addEventListener('abort', () => clearInterval(confirming));
    void watchCollection(this.#database, { collection: KEYRING_COLLECTION, onChange }, signal);
  }

  /**
   * Offers a new data key, wrapped by the newest secret key alone. It replaces an earlier offer,
   * under which nothing can have been sealed.
   * @returns the step, and whether the ring in use has another secret key
   */
  async offer(): Promise<{ step: string; changesSecretKey: boolean }> {
    const secretKeys = this.secretKeys();
    const stored = await this.#read();
    const next = wrapRing([...openRing(stored, secretKeys), newDataKey()], secretKeys);
    const step = newId();
    await this.#update({ ring: stored?.ring }, { $set: { next, step, taken: {} } });
    return { step, changesSecretKey: !unwrapRing(stored?.ring ?? '', [secretKeys[0]]) };
  }

  /** Makes the offered key the one that seals. @returns the step */
  async adopt(offer: string): Promise<string> {
    const step = newId();
    await this.#update({ step: offer }, { $rename: { next: 'ring' }, $set: { step } });
    return step;
  }

  async whoTook(step: string): Promise<string[]> {
    const { taken = {} } = (await this.#read()) ?? {};
    return Object.keys(taken).filter((process) => taken[process] === step);
  }

  async finish(step: string): Promise<void> {
    await this.#update({ step }, { $unset: { step: true, taken: true, next: true } });
  }

  async #update(
    provided: mongo.Filter<StoredKeyring>,
    update: mongo.UpdateFilter<StoredKeyring>,
  ): Promise<void> {
    const { matchedCount } = await this.#stored.updateOne({ _id: KEYRING_ID, ...provided }, update);
    if (matchedCount === 0) throw new StartupError('Another secrets:rotate has taken over.');
    await this.#catchUp();
  }

  #read(): Promise<StoredKeyring | null> {
    // A key that a failover could take back must never seal anything.
    return answerTo(this.#stored.findOne({ _id: KEYRING_ID }, { readConcern: 'majority' }));
  }

  /** One at a time, so that an older reading never overtakes a newer one. */
  #catchUp(processId?: string): Promise<void> {
    const reading = this.#reading.then(async () => {
      const stored = await this.#read();
      const secretKeys = this.secretKeys();
      const ring = openRing(stored, secretKeys);
      const offered = stored?.next === undefined ? ring : unwrapRing(stored.next, secretKeys);
      this.vault.hold(offered ?? ring, ring.length);

      const step = stored?.step;
      if (!offered || !processId || !step || stored.taken?.[processId] === step) return;
      const taken = { [`taken.${processId}`]: step };
      await answerTo(this.#stored.updateOne({ _id: KEYRING_ID, step }, { $set: taken }));
    });
    this.#reading = reading.catch(() => {});
    return reading;
  }
}

export function openRing(stored: StoredKeyring | null, secretKeys: SecretKeys): Ring {
  if (!stored?.ring) {
    throw new StartupError(
      'A restore into this database is under way or was cut short: let it finish, or run sluice restore again.',
    );
  }
  const ring = unwrapRing(stored.ring, secretKeys);
  if (ring) return ring;
  throw new StartupError(
    'SLUICE_SECRET_KEY is not the key that this database was created with or last rotated to, so nothing was changed: start Sluice with that key, or give it as SLUICE_PREVIOUS_SECRET_KEY.',
  );
}
