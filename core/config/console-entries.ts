// An export also shows what the console keeps. Such an entry carries a digest of itself, and while
// the two agree an apply passes over it: an old export then neither takes things from the console
// nor brings back what was revoked there.
import { digestOf } from '../json/canonical.ts';

interface Entry {
  leftToConsole?: string;
}

export function markOf(entry: Entry): string {
  return `c${digestOf({ ...entry, leftToConsole: undefined }).slice(-11)}`;
}

export function isLeftToConsole(entry: Entry): boolean {
  return entry.leftToConsole !== undefined && entry.leftToConsole === markOf(entry);
}
