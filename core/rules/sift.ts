// Finds the fields that are worth a search. A pass of the sieve costs as much as 200 characters
// before it has read one, so short fields go through it together.
import type { Field } from './fields.ts';
import type { Pattern } from './pattern.ts';
import type { Level } from './rulebook.ts';

const BATCH_CHARACTERS = 2_048;

export type Suspects = Map<Pattern, Field[]>;

export function sift(fields: Field[], levels: Level[]): Suspects {
  const suspects: Suspects = new Map();
  if (!levels.some(({ sieve }) => sieve)) return suspects;
  for (let start = 0, end; start < fields.length; start = end) {
    let lines = (fields[start] as Field).text;
    for (end = start + 1; end < fields.length; end++) {
      const { text } = fields[end] as Field;
      if (lines.length + text.length > BATCH_CHARACTERS) break;
      lines += `\n${text}`;
    }
    if (end > start + 1 && isClean(lines, levels)) continue;
    for (const field of fields.slice(start, end)) siftAlone(field, levels, suspects);
  }
  return suspects;
}

function isClean(lines: string, levels: Level[]): boolean {
  const bytes = Buffer.from(lines);
  return levels.every(({ sieve }) => !sieve?.suspects(bytes).length);
}

function siftAlone(field: Field, levels: Level[], suspects: Suspects): void {
  if (field.kind === 'argument') return;
  const bytes = Buffer.from(field.text);
  for (const { sieve } of levels) {
    for (const pattern of sieve?.suspects(bytes) ?? []) {
      // The patterns of `secrets` may be in more than one level.
      if (suspects.get(pattern)?.at(-1) !== field) append(suspects, pattern, field);
    }
  }
}

export function append<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
