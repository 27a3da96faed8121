import { createHmac, randomBytes } from 'node:crypto';
import { StartupError } from '../problem.ts';
import type { Database } from '../storage/database.ts';
import { decrypt, deriveKey, encrypt } from './cipher.ts';

/** The first byte of all that is sealed. It names the data key, so that a second can be added. */
const KEY_NUMBER = 1;

interface WrappedKey {
  _id: number;
  wrapped: string;
}

export class Vault {
  readonly #sealingKey: Buffer;
  readonly #signingKey: Buffer;

  constructor(dataKey: Buffer) {
    this.#sealingKey = deriveKey(dataKey, 'sealing');
    this.#signingKey = deriveKey(dataKey, 'signing');
  }

  seal(text: string, context: string): Buffer {
    const sealed = encrypt(this.#sealingKey, Buffer.from(text), context);
    return Buffer.concat([Buffer.of(KEY_NUMBER), sealed]);
  }

  open(sealed: Buffer, context: string): string {
    return decrypt(this.#sealingKey, sealed.subarray(1), context).toString();
  }

  /** The same on every replica, and not to be guessed from the database alone. */
  sign(purpose: string, text = ''): string {
    return createHmac('sha256', this.#signingKey).update(`${purpose}\0${text}`).digest('base64url');
  }
}

/**
 * Unwraps the database's data key with the operator's secret key, or makes one for a new database.
 * With the wrong key it has written nothing.
 */
export async function unlockVault(
  database: Database,
  secretKey: (isNewDatabase: boolean) => string,
): Promise<Vault> {
  const keys = database.collection<WrappedKey>('keyring');
  const existing = await keys.findOne({ _id: KEY_NUMBER });
  const wrappingKey = deriveKey(secretKey(!existing), 'wrapping');
  const stored =
    existing ??
    (await keys.findOneAndUpdate(
      { _id: KEY_NUMBER },
      {
        $setOnInsert: {
          wrapped: encrypt(wrappingKey, randomBytes(32), 'keyring').toString('base64'),
        },
      },
      { upsert: true, returnDocument: 'after' },
    ));
  try {
    return new Vault(decrypt(wrappingKey, Buffer.from(stored?.wrapped ?? '', 'base64'), 'keyring'));
  } catch {
    throw new StartupError(
      'SLUICE_SECRET_KEY is not the key that this database was created with, so nothing was changed: start Sluice with the original key.',
    );
  }
}
