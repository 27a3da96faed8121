// A large value is written as runs of small members and as parts of long strings, each by
// JSON.stringify.
import type { Eventually } from '../eventually.ts';
import { inSlices, PIECE, type Work } from './slices.ts';
import { isObject, type Json, type JsonObject } from './value.ts';
import { weightOf } from './weight.ts';

/** Short JSON text as it is, or long text in pieces of UTF-8. */
export type JsonText = string | Buffer[];

/** The rules read a result as text, so its large members need no second writing for the reply. */
const written = new WeakMap<object, Buffer[]>();

/** Gives the text that `JSON.stringify` gives. A large value must not be changed afterwards. */
export function writeInSlices(value: Json): Eventually<JsonText> {
  return weightOf(value, PIECE) <= PIECE ? JSON.stringify(value) : inSlices(writing(value));
}

export function piecesOf(text: JsonText): Buffer[] {
  return typeof text === 'string' ? [Buffer.from(text)] : text;
}

export function bytesIn(pieces: Buffer[]): number {
  return pieces.reduce((bytes, { length }) => bytes + length, 0);
}

export function* writing(value: Json, piece = PIECE): Work<Buffer[]> {
  const writer = new Writer(piece);
  yield* writer.value(value, 0);
  return writer.flushed();
}

class Writer {
  readonly #piece: number;
  readonly #pieces: Buffer[] = [];
  /** Without it, a deeply nested value would be weighed again at every level. */
  readonly #heavy = new Set<Json>();
  #text = '';

  constructor(piece: number) {
    this.#piece = piece;
  }

  flushed(): Buffer[] {
    if (this.#text) this.#pieces.push(Buffer.from(this.#text));
    this.#text = '';
    return this.#pieces;
  }

  *value(value: Json, depth: number): Work<void> {
    if (typeof value === 'string') return yield* this.#string(value);
    if (!Array.isArray(value) && !isObject(value)) return this.#add(JSON.stringify(value));

    const known = written.get(value);
    if (known) return void this.flushed().push(...known);
    const first = depth === 1 ? this.flushed().length : undefined;
    yield* this.#members(value, depth);
    if (first !== undefined) written.set(value, this.flushed().slice(first));
  }

  *#members(container: Json[] | JsonObject, depth: number): Work<void> {
    const keys = Array.isArray(container) ? undefined : Object.keys(container);
    const { length } = keys ?? (container as Json[]);
    const memberAt = (index: number) => (container as JsonObject)[keys?.[index] ?? index];
    let [separator, start, weight] = ['', 0, 0];
    const addRun = (end: number) => {
      const text = keys
        ? membersText(container as JsonObject, keys.slice(start, end))
        : JSON.stringify((container as Json[]).slice(start, end)).slice(1, -1);
      [start, weight] = [end, 0];
      if (!text) return;
      this.#add(separator + text);
      separator = ',';
    };

    this.#add(keys ? '{' : '[');
    for (let index = 0; index < length; index++) {
      const member = memberAt(index);
      const own = this.#weigh(member);
      if (own > this.#piece) {
        addRun(index);
        this.#add(separator + (keys ? `${JSON.stringify(keys[index])}:` : ''));
        [separator, start] = [',', index + 1];
        yield;
        yield* this.value(member as Json, depth + 1);
      } else if ((weight += own + (keys?.[index]?.length ?? 0)) > this.#piece) {
        addRun(index + 1);
        yield;
      }
    }
    addRun(length);
    this.#add(keys ? '}' : ']');
    yield;
  }

  *#string(text: string): Work<void> {
    this.#add('"');
    for (let from = 0, end; from < text.length; from = end) {
      end = from + this.#piece;
      if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
      this.#add(JSON.stringify(text.slice(from, end)).slice(1, -1));
      yield;
    }
    this.#add('"');
  }

  #weigh(member: Json | undefined): number {
    const isKnown = typeof member === 'object' && this.#heavy.has(member);
    return isKnown ? Infinity : weightOf(member, this.#piece, this.#heavy);
  }

  #add(text: string): void {
    this.#text += text;
    if (this.#text.length >= this.#piece) this.flushed();
  }
}

function membersText(object: JsonObject, keys: string[]): string {
  return keys
    .filter((key) => object[key] !== undefined)
    .map((key) => `${JSON.stringify(key)}:${JSON.stringify(object[key])}`)
    .join();
}
