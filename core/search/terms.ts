import { LRUCache } from 'lru-cache';
import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a about an and any are as at be been but by can could did do does for from had has have if in into
  is it its of on or our please s should so some t that the their them there these they this those to
  us was we were will with would you your`.split(/\s+/),
);

/** Stemming is most of the work of indexing, and most words come again and again. */
const stems = new LRUCache<string, string>({ max: 20_000 });

function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) stems.set(word, (stem = stemmer(word)));
  return stem;
}

/**
 * The stems of a text's words. `listPullRequests` and `list_pull_requests` give the same.
 * @param splitsCase false for prose, where a capital inside a word is mostly a brand's
 */
export function termsOf(text: string, splitsCase = false): string[] {
  const spaced = splitsCase ? text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2') : text;
  const words = spaced.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map(stemOf);
}
