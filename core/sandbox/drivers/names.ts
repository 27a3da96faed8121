import { createHash, randomBytes } from 'node:crypto';
import type { SandboxSpec } from '../driver.ts';

/** Longer than all the waits of a connection test together. */
const TEMPORARY_LIFE_MS = 30 * 60_000;

/** No connector's name has a dot, so a temporary sandbox never takes a real one's place. */
export function siteName({ name, temporary }: SandboxSpec): string {
  return temporary ? `${safeName(name)}.${randomBytes(4).toString('hex')}` : safeName(name);
}

export function safeName(name: string): string {
  if (!/^[a-z\d][\w-]*$/i.test(name)) throw new Error(`"${name}" cannot name a sandbox.`);
  return name;
}

/** Whether a connector has the site, or a connection test on another worker may still have it. */
export function mayBeInUse(site: string, ageMs: number, keep: string[]): boolean {
  return isTemporary(site) ? ageMs < TEMPORARY_LIFE_MS : keep.includes(site);
}

function isTemporary(site: string): boolean {
  return site.includes('.');
}

export function fingerprint(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 12);
}
