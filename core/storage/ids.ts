import { randomBytes } from 'node:crypto';

const LAST_SEQUENCE = 0xffff;

const processTag = randomBytes(4).toString('hex');
let lastMs = 0;
let sequence = 0;

/** 24 hex digits that sort by time, so that the primary index also gives "newest first". */
export function newId(): string {
  // A clock that was set back stays behind for longer than the sequence lasts.
  const ms = Math.max(Date.now(), sequence === LAST_SEQUENCE ? lastMs + 1 : lastMs);
  sequence = ms > lastMs ? 0 : sequence + 1;
  lastMs = ms;
  return idFloor(lastMs) + sequence.toString(16).padStart(4, '0') + processTag;
}

/** Sorts below every id made at or after that time, and above every earlier one. */
export function idFloor(ms: number): string {
  return Math.max(0, ms).toString(16).padStart(12, '0');
}

export function timeOfId(id: string): number {
  return Number.parseInt(id.slice(0, 12), 16);
}
