import { hash, verify } from '@node-rs/argon2';
import { newToken } from '../vault/tokens.ts';
import type { Person } from './model.ts';

let decoyHash: Promise<string> | undefined;

export function hashPassword(password: string): Promise<string> {
  return hash(password.normalize());
}

/** Takes as long for nobody, or for someone with no password, as for a wrong password. */
export async function isPasswordOf(person: Person | undefined, password: string): Promise<boolean> {
  const passwordHash = person?.passwordHash ?? (await (decoyHash ??= hash(newToken())));
  return verify(passwordHash, password.normalize());
}
