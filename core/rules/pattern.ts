import RE2 from 're2';

/** A closer look at a match: whether it counts, and at which byte the part that counts begins. */
export type Review = (match: Buffer) => { counts: boolean; offset: number };

export interface Pattern {
  /** For the sieve, which reads a text whole. */
  source: string;
  regex: RE2;
  /**
   * Whether a match may be longer than the overlap of two windows, with no sign of it in either.
   * A pattern with only counted repetition that fits RE2's memory is always shorter.
   */
  isUnbounded: boolean;
  review?: Review;
}

/** Quoted text, escapes and classes, in which `*`, `+` and `{` stand for themselves. */
const LITERALS = /\\Q.*?(?:\\E|$)|\\[pP]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]/gs;

export function repeatsWithoutBound(source: string): boolean {
  return /[*+]|\{\d+,\}/.test(source.replace(LITERALS, '_'));
}

const LITERAL_OR_ANCHOR = new RegExp(`${LITERALS.source}|[$^]`, 'gs');
const AT_EACH_LINE = new Map([
  ['^', '(?m:^)'],
  ['\\A', '(?m:^)'],
  ['$', '(?m:$)'],
  ['\\z', '(?m:$)'],
]);

/** A pattern that matches a text will then also match it as one of several lines. */
export function anchoredAtLines(source: string): string {
  return source.replace(LITERAL_OR_ANCHOR, (part) => AT_EACH_LINE.get(part) ?? part);
}

export function compilePattern(source: string): Pattern {
  return { source, regex: new RE2(source, 'gu'), isUnbounded: repeatsWithoutBound(source) };
}
