import { createHmac } from 'node:crypto';
import { mongo } from 'mongoose';
import type { Vault } from '../vault/vault.ts';

const MAC_CHARACTERS = 22;

export type Signed<Body> = Body & { key: number; mac: string };

/**
 * Over the bytes that MongoDB stores, since JSON would take a date for its text, and a broken
 * character comes back as another.
 */
export function macOf(vault: Vault, key: number, context: string, body: { _id: string }): string {
  return createHmac('sha256', vault.keyFor('audit', key))
    .update(`${context}\0`)
    .update(mongo.BSON.serialize(body, { ignoreUndefined: true }))
    .digest('base64url')
    .slice(0, MAC_CHARACTERS);
}

export function hasMac(mac: unknown, ...signed: Parameters<typeof macOf>): boolean {
  try {
    return macOf(...signed) === mac;
  } catch {
    // What was read may name no key, or be anything at all.
    return false;
  }
}

/** `_id` must be the body's first field, as it is once stored. */
export function sign<Body extends { _id: string }>(
  vault: Vault,
  kind: string,
  body: Body,
): Signed<Body> {
  return { ...body, key: vault.current, mac: macOf(vault, vault.current, kind, body) };
}

export function isSigned(vault: Vault, kind: string, document: Signed<{ _id: string }>): boolean {
  const { key, mac, ...body } = document;
  return hasMac(mac, vault, key, kind, body);
}
