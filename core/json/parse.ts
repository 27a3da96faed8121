import { type Json, rawNumber } from './value.ts';

/** For text that Sluice stored, or that a server sent: well inside what recursion can walk. */
const DEFAULT_MAX_DEPTH = 512;
const EXACT_DIGITS = 15;

export class NestingError extends Error {
  constructor(maxDepth: number) {
    super(`JSON is nested more than ${maxDepth} deep`);
  }
}

/** Parses so that `JSON.stringify` gives every number back with the digits it came with. */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Json {
  // A reviver makes parsing several times slower, so it runs only where it can matter.
  return JSON.parse(text, hasFragileNumber(text, maxDepth) ? keepDigits : undefined) as Json;
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const digits = context?.source;
  return typeof value === 'number' && digits && digits !== String(value)
    ? rawNumber(digits)
    : value;
}

/** Also refuses deep nesting, before the parser has spent any memory on it. */
function hasFragileNumber(text: string, maxDepth: number): boolean {
  let depth = 0;
  let digits = 0;
  let fragile = false;
  for (let at = 0; at < text.length; at++) {
    const char = text[at] as string;
    if (char >= '0' && char <= '9') {
      if (++digits > EXACT_DIGITS || (char === '0' && text[at - 1] === '-')) fragile = true;
      continue;
    }
    if (char === '"') at = endOfString(text, at);
    else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
    else if (digits > 0 && (char === '.' || char === 'e' || char === 'E')) fragile = true;
    if (depth > maxDepth) throw new NestingError(maxDepth);
    digits = 0;
  }
  return fragile;
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}
