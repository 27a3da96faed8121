// A long text is cut at commas and inside long strings, and the pieces are put together again.
// Every character still goes through JSON.parse, which alone says what is valid.
import type { Eventually } from '../eventually.ts';
import { DEFAULT_MAX_DEPTH, parseJson, parseScanned } from './parse.ts';
import { closingQuote, COMMA, endsKey, isEscaped, QUOTE, Scanner } from './scanner.ts';
import { inSlices, PIECE, type Work } from './slices.ts';
import type { Json, JsonObject } from './value.ts';

const LONGEST_ESCAPE = String.raw`\u0000`.length;

/** An array or an object whose end has not been reached. */
interface Container {
  brackets: '[]' | '{}';
  start: number;
  /** The comma or the bracket after which nothing has been parsed yet. */
  cut: number;
  lastComma: number;
  /** The members before `cut`. */
  members: Json[] | JsonObject | undefined;
  /** The value of the member after `lastComma`, if it was long and so has been parsed by itself. */
  long: { value: Json; start: number; end: number } | undefined;
}

/** Gives what `parseJson` gives. */
export function parseInSlices(text: string, maxDepth = DEFAULT_MAX_DEPTH): Eventually<Json> {
  return text.length <= PIECE ? parseJson(text, maxDepth) : inSlices(parsing(text, maxDepth));
}

export function* parsing(text: string, maxDepth: number, piece = PIECE): Work<Json> {
  const scanner = new Scanner(text, maxDepth);
  const outer: Container[] = [];
  let open = containerAt(-1, '[]');
  let restsAt = piece;

  for (let mark = scanner.next(); mark; mark = scanner.next()) {
    const { at } = scanner;
    if (at > restsAt) {
      restsAt = at + piece;
      yield;
    }
    if (mark === QUOTE) {
      const end = closingQuote(text, at + 1, at + piece);
      if (end === undefined) open.long = yield* longString(text, scanner, piece);
      else scanner.skipString(end);
    } else if (mark === COMMA) {
      if (outer.length === 0) throw malformed();
      if (open.long || at - open.cut > piece) parseUpTo(at, open, text, scanner);
      open.lastComma = at;
    } else if (scanner.depth > outer.length) {
      outer.push(open);
      open = containerAt(at, text[at] === '[' ? '[]' : '{}');
    } else {
      const closed = open;
      open = outer.pop() as Container;
      if (!open) throw malformed();
      if (at - closed.start <= piece && !closed.long && !closed.members) continue;
      if (text[at] !== closed.brackets[1]) throw malformed();
      const value = parseUpTo(at, closed, text, scanner);
      open.long = { value, start: closed.start, end: at + 1 };
      yield;
    }
  }
  if (outer.length > 0) throw malformed();
  const [value] = parseUpTo(text.length, open, text, scanner) as Json[];
  if (value === undefined) throw malformed();
  return value;
}

function containerAt(start: number, brackets: Container['brackets']): Container {
  return { brackets, start, cut: start, lastComma: start, members: undefined, long: undefined };
}

/** @returns all members before `end`, where a comma or the closing bracket stands */
function parseUpTo(end: number, open: Container, text: string, scanner: Scanner): Json {
  const { brackets, cut, lastComma, long } = open;
  const parse = (list: string) =>
    parseScanned(brackets[0] + list + brackets[1], scanner, cut) as Json[] | JsonObject;
  const add = (members: Json[] | JsonObject, mayBeEmpty = false) => {
    const count = Array.isArray(members) ? members.length : Object.keys(members).length;
    if (count === 0 && !mayBeEmpty) throw malformed();
    open.members = open.members ? append(open.members, members) : members;
  };

  if (!long) add(parse(text.slice(cut + 1, end)), cut === open.start && text[end] !== ',');
  else {
    if (lastComma > cut) add(parse(text.slice(cut + 1, lastComma)));
    const around = parse(`${text.slice(lastComma + 1, long.start)}[]${text.slice(long.end, end)}`);
    add(Array.isArray(around) ? [long.value] : { [Object.keys(around)[0] as string]: long.value });
  }
  open.cut = end;
  open.long = undefined;
  return open.members as Json;
}

function append(members: Json[] | JsonObject, more: Json[] | JsonObject): Json[] | JsonObject {
  if (Array.isArray(members)) {
    members.push(...(more as Json[]));
    return members;
  }
  // An assignment is far quicker, but would take the key `__proto__` for the prototype.
  return Object.hasOwn(more, '__proto__')
    ? Object.defineProperties(members, Object.getOwnPropertyDescriptors(more as JsonObject))
    : Object.assign(members, more);
}

/** @returns nothing for a key, which is parsed with its value */
function* longString(text: string, scanner: Scanner, piece: number): Work<Container['long']> {
  const start = scanner.at;
  /** Unset until the first escape. A string that has none, such as base64, is never copied. */
  let unescaped: string | undefined;
  for (let from = start + 1; from < text.length;) {
    const part = text.slice(from, from + piece + LONGEST_ESCAPE);
    const quote = closingQuote(part, 0);
    const length = quote ?? beforeCutEscape(part);
    const parsed = JSON.parse(`"${part.slice(0, length)}"`) as string;
    if (parsed.length < length) unescaped ??= text.slice(start + 1, from);
    if (unescaped !== undefined) unescaped += parsed;
    from += length;
    if (quote !== undefined) {
      const value = unescaped ?? text.slice(start + 1, from);
      scanner.skipString(from);
      return endsKey(text, from) ? undefined : { value, start, end: from + 1 };
    }
    if (length === 0) break;
    yield;
  }
  throw malformed();
}

/** The length of the part without an escape that may go on in the next one. */
function beforeCutEscape(part: string): number {
  for (let at = part.length - 1; at > part.length - LONGEST_ESCAPE; at--)
    if (part[at] === '\\' && !isEscaped(part, at)) return at;
  return part.length;
}

function malformed(): SyntaxError {
  return new SyntaxError('The text is not valid JSON');
}
