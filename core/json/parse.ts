import { closingQuote, endsKey, QUOTE, Scanner } from './scanner.ts';
import { isObject, type Json, rawNumber } from './value.ts';

export { NestingError } from './scanner.ts';

/** For text that Sluice stored, or that a server sent: well inside what recursion can walk. */
export const DEFAULT_MAX_DEPTH = 512;
/** Begins the stand-in for a key. No sender can guess it. */
const STAND_IN = crypto.getRandomValues(new Uint32Array(4)).join('');

/** Parses so that `JSON.stringify` gives every number back with the digits it came with. */
export function parseJson(text: string, maxDepth = DEFAULT_MAX_DEPTH): Json {
  const scanner = new Scanner(text, maxDepth);
  for (let mark = scanner.next(); mark; mark = scanner.next())
    if (mark === QUOTE) scanner.skipString(closingQuote(text, scanner.at + 1) ?? text.length);
  return parseScanned(text, scanner, -1);
}

/** For a text, or a piece of one, that the scanner has passed since `from`. */
export function parseScanned(text: string, scanner: Scanner, from: number): Json {
  const plain = scanner.escapedKeyAt > from ? withoutEscapedKeys(text) : text;
  // A reviver makes parsing ten times slower, so it runs only where it can matter.
  if (plain !== text && plain.includes(STAND_IN)) return JSON.parse(plain, restoreKeys) as Json;
  return JSON.parse(plain, scanner.fragileAt > from ? keepDigits : undefined) as Json;
}

/**
 * V8 can take a key with an escape for another that it has parsed before, in anybody's message
 * (nodejs/node#63785). So it is shown none: each is spelled out, or gets a stand-in.
 */
function withoutEscapedKeys(text: string): string {
  let plain = '';
  let copied = 0;
  for (let start = text.indexOf('"'), end; start >= 0; start = text.indexOf('"', end + 1)) {
    end = closingQuote(text, start + 1) ?? text.length;
    const quoted = text.slice(start, end + 1);
    if (!quoted.includes('\\') || !endsKey(text, end)) continue;
    const key = JSON.stringify(JSON.parse(quoted));
    plain += text.slice(copied, start);
    plain += key.includes('\\') ? `"${STAND_IN}${encodeURIComponent(key)}"` : key;
    copied = end + 1;
  }
  return plain + text.slice(copied);
}

function restoreKeys(name: string, value: unknown, context?: { source?: string }): unknown {
  if (!isObject(value)) return keepDigits(name, value, context);
  const restored = (key: string) =>
    key.startsWith(STAND_IN)
      ? (JSON.parse(decodeURIComponent(key.slice(STAND_IN.length))) as string)
      : key;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [restored(key), member]));
}

function keepDigits(_key: string, value: unknown, context?: { source?: string }): unknown {
  const digits = context?.source;
  return typeof value === 'number' && digits && digits !== String(value)
    ? rawNumber(digits)
    : value;
}
