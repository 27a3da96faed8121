// The data keys as they are stored: all in one value, encrypted under the operator's secret key.
import { randomBytes } from 'node:crypto';
import { decrypt, deriveKey, encrypt } from './cipher.ts';
import { type DataKey, Vault } from './vault.ts';

const CONTEXT = 'keyring';

export type Ring = [DataKey, ...DataKey[]];

/** The secret key that wraps, then earlier ones that may still be needed to unwrap. */
export type SecretKeys = [string, ...string[]];

export function newDataKey(): DataKey {
  return { key: randomBytes(32), madeAt: Date.now() };
}

export function wrapRing(ring: Ring, [secretKey]: SecretKeys): string {
  const plain = JSON.stringify(ring.map(({ key, madeAt }) => [key.toString('base64'), madeAt]));
  return encrypt(deriveKey(secretKey, 'wrapping'), Buffer.from(plain), CONTEXT).toString('base64');
}

/** @returns nothing if none of the secret keys fits */
export function unwrapRing(wrapped: string, secretKeys: string[]): Ring | undefined {
  for (const secretKey of secretKeys) {
    try {
      const wrappingKey = deriveKey(secretKey, 'wrapping');
      const plain = decrypt(wrappingKey, Buffer.from(wrapped, 'base64'), CONTEXT).toString();
      const stored = JSON.parse(plain) as [string, number][];
      return stored.map(([key, madeAt]) => ({ key: Buffer.from(key, 'base64'), madeAt })) as Ring;
    } catch {
      continue;
    }
  }
  return undefined;
}

export function vaultOf(ring: Ring): Vault {
  const vault = new Vault(ring[0].key);
  vault.hold(ring);
  return vault;
}
