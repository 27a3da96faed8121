const EXACT_DIGITS = 15;

const codeOf = (char: string) => char.charCodeAt(0);
export const QUOTE = codeOf('"');
export const COMMA = codeOf(',');
const BACKSLASH = codeOf('\\');
const OPEN_ARRAY = codeOf('[');
const CLOSE_ARRAY = codeOf(']');
const OPEN_OBJECT = codeOf('{');
const CLOSE_OBJECT = codeOf('}');
const MINUS = codeOf('-');
const ZERO = codeOf('0');
const NINE = codeOf('9');
const IN_FRACTION = new Uint8Array(128);
for (const char of '0123456789.eE+-') IN_FRACTION[codeOf(char)] = 1;

const COLON = /\s*:/y;

export class NestingError extends Error {
  constructor(maxDepth: number) {
    super(`JSON is nested more than ${maxDepth} deep`);
  }
}

/** Reads ahead of the parser, so that deep nesting is refused before it has cost any memory. */
export class Scanner {
  at = -1;
  depth = 0;
  /** Where the last number stood that a double would change. */
  fragileAt = -1;
  /** Where the last key stood that holds an escape. */
  escapedKeyAt = -1;
  #nextBackslash = -1;
  readonly #text: string;
  readonly #maxDepth: number;

  constructor(text: string, maxDepth: number) {
    this.#text = text;
    this.#maxDepth = maxDepth;
  }

  /**
   * Moves to the next bracket, comma or opening quote. After a quote, call `skipString`.
   * @returns its character code, or 0 at the end
   */
  next(): number {
    const text = this.#text;
    for (let at = this.at + 1; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === OPEN_ARRAY || code === OPEN_OBJECT) {
        if (++this.depth > this.#maxDepth) throw new NestingError(this.#maxDepth);
      } else if (code === CLOSE_ARRAY || code === CLOSE_OBJECT) {
        this.depth--;
      } else if (code !== QUOTE && code !== COMMA) {
        if (code === MINUS || isDigit(code)) at = this.#endOfNumber(at) - 1;
        continue;
      }
      this.at = at;
      return code;
    }
    return 0;
  }

  skipString(closingAt: number): void {
    const text = this.#text;
    if (this.#nextBackslash < this.at) {
      const found = text.indexOf('\\', this.at);
      this.#nextBackslash = found < 0 ? text.length : found;
    }
    if (this.#nextBackslash < closingAt && endsKey(text, closingAt)) this.escapedKeyAt = this.at;
    this.at = closingAt;
  }

  #endOfNumber(start: number): number {
    const text = this.#text;
    let end = start + 1;
    while (isDigit(text.charCodeAt(end))) end++;
    const endOfInteger = end;
    while (IN_FRACTION[text.charCodeAt(end)]) end++;
    const isPlain = end === endOfInteger && end - start <= EXACT_DIGITS;
    if (isPlain && text.charCodeAt(start) !== MINUS) return end;
    const digits = text.slice(start, end);
    if (digits !== String(Number(digits))) this.fragileAt = start;
    return end;
  }
}

export function endsKey(text: string, closingAt: number): boolean {
  COLON.lastIndex = closingAt + 1;
  return COLON.test(text);
}

function isDigit(code: number): boolean {
  return code >= ZERO && code <= NINE;
}

/** @returns nothing if the string does not end before `limit` */
export function closingQuote(text: string, from: number, limit = text.length): number | undefined {
  for (let at = text.indexOf('"', from); at >= 0 && at < limit; at = text.indexOf('"', at + 1))
    if (!isEscaped(text, at)) return at;
  return undefined;
}

export function isEscaped(text: string, at: number): boolean {
  let start = at;
  while (start > 0 && text.charCodeAt(start - 1) === BACKSLASH) start--;
  return (at - start) % 2 === 1;
}
