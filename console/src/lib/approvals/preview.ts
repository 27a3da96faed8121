import { isObject } from '../../../../core/json/value.ts';

const LONGEST = 120;

/** The start of a call's arguments, to tell it from its neighbours in the queue. */
export function previewOf(args: unknown): string {
  const values = isObject(args) ? Object.values(args) : [];
  return values
    .slice(0, LONGEST)
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)).slice(0, LONGEST))
    .join(' · ')
    .replace(/\s+/g, ' ')
    .slice(0, LONGEST)
    .toWellFormed();
}
