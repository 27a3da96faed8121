import { stemmer } from 'stemmer';

const STOP_WORDS = new Set(
  `a about an and any are as at be but by can could did do does for from had has have how i if in into
  is it its me my of on or our please s should so some that the their them there these they this those
  to us was we were what when where which who why will with would you your`.split(/\s+/),
);

/** The stems of a text's words. `listPullRequests` and `list_pull_requests` give the same. */
export function termsOf(text: string): string[] {
  const words = text
    .replace(/(\p{Ll})(\p{Lu}\p{Ll})/gu, '$1 $2')
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu);
  return (words ?? []).filter((word) => !STOP_WORDS.has(word)).map((word) => stemmer(word));
}
