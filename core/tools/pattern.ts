import RE2 from 're2';

export interface Pattern {
  test(text: string): boolean;
  /** Ajv keeps one pattern for each such text. */
  toString(): string;
}

/**
 * RE2's `\w`, `\d` and `\s` know only ASCII, and those of Python and Rust all of Unicode. So a text
 * also fits if it does with an ASCII member of the class in place of each other one.
 * @throws for what RE2 cannot run
 */
export function patternInAnyScript(source: string): Pattern {
  const ascii = new RE2(source, 'u');
  if (!/\\[wds]/.test(source)) return ascii;
  return {
    test: (text) => ascii.test(text) || ascii.test(withAsciiStandIns(text)),
    toString: () => source,
  };
}

function withAsciiStandIns(text: string): string {
  return text
    .replaceAll(/(?!\w)[\p{L}\p{M}]/gu, '_')
    .replaceAll(/(?!\d)\p{Nd}/gu, '0')
    .replaceAll(/(?! )\p{Zs}/gu, '\f');
}
