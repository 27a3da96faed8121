// Finds the fields that are worth a search. A pass of the sieve costs as much as 200 characters
// before it has read one, so short fields go through it together.
import type { Field } from './fields.ts';
import type { Pattern } from './pattern.ts';
import type { Level } from './rulebook.ts';
import type { Sieve } from './sieve.ts';

const BATCH_CHARACTERS = 2_048;

export type Suspects = Map<Pattern, Field[]>;

export function sift(fields: Field[], levels: Level[]): Suspects {
  const suspects: Suspects = new Map();
  const sieves = levels.map(({ sieve }) => sieve).filter((sieve) => sieve !== undefined);
  if (sieves.length === 0) return suspects;

  let [start, lines] = [0, ''];
  const siftUpTo = (end: number) => {
    const bytes = Buffer.from(lines);
    const catching = sieves.filter((sieve) => sieve.suspects(bytes).length > 0);
    if (catching.length > 0)
      for (const field of fields.slice(start, end)) siftAlone(field, catching, suspects);
    [start, lines] = [end, ''];
  };
  fields.forEach((field, index) => {
    if (field.text.length < BATCH_CHARACTERS) {
      lines += `${field.text}\n`;
      if (lines.length >= BATCH_CHARACTERS) siftUpTo(index + 1);
      return;
    }
    siftUpTo(index);
    siftAlone(field, sieves, suspects);
    start++;
  });
  siftUpTo(fields.length);
  return suspects;
}

function siftAlone(field: Field, sieves: Sieve[], suspects: Suspects): void {
  if (field.kind === 'argument') return;
  const bytes = Buffer.from(field.text);
  for (const sieve of sieves) {
    for (const pattern of sieve.suspects(bytes)) {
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
