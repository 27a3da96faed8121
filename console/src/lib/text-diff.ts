import { type ChangeObject, diffLines, diffWordsWithSpace } from 'diff';

/** Comparing takes time by the square of this, so texts that differ more are shown whole. */
const MOST_EDITS = 1_000;

/** A run of lines. In one that replaces another, `changed` marks the words that differ. */
export interface Block {
  kind: 'same' | 'removed' | 'added';
  parts: { text: string; changed: boolean }[];
}

export function diffBlocks(before: string, after: string): Block[] {
  const lines = diffLines(`${before}\n`, `${after}\n`, { maxEditLength: MOST_EDITS });
  if (!lines) return replacement(before, after);
  return lines.flatMap(({ value, added, removed }, index): Block[] => {
    const next = lines[index + 1];
    if (removed && next?.added) return replacement(value, next.value);
    if (added && lines[index - 1]?.removed) return [];
    const kind = added ? 'added' : removed ? 'removed' : 'same';
    return [{ kind, parts: [{ text: value, changed: kind !== 'same' }] }];
  });
}

function replacement(before: string, after: string): Block[] {
  const words = diffWordsWithSpace(before, after, { maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false, count: 1 },
    { value: after, removed: false, added: true, count: 1 },
  ];
  const partOf = ({ value, added, removed }: ChangeObject<string>) => ({
    text: value,
    changed: added || removed,
  });
  return [
    { kind: 'removed', parts: words.filter(({ added }) => !added).map(partOf) },
    { kind: 'added', parts: words.filter(({ removed }) => !removed).map(partOf) },
  ];
}
