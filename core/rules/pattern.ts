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
const LITERALS = /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]/gs;

export function repeatsWithoutBound(source: string): boolean {
  return /[*+]|\{\d+,\}/.test(source.replace(LITERALS, '_'));
}

export function compilePattern(source: string): Pattern {
  return { source, regex: new RE2(source, 'gu'), isUnbounded: repeatsWithoutBound(source) };
}
