import type { JsonObject } from '../json/value.ts';
import type { Piece } from './dialects/dialect.ts';

const MARK = '[secret]';
/** Ordinary words end in a key's first letters, and must not wait for it. */
const TELLING_LENGTH = 3;
/** A shorter key turns up inside ordinary words. */
const SHORTEST_KEY = 8;

interface Tail {
  /** The end of a text so far, for as long as the key begins with it. */
  text: string;
  pieces: Piece[];
}

/**
 * Masks a key that a stream spells out over several events. Events wait only while a text ends in
 * the start of the key, so that no more than its first two characters ever get out.
 */
export class SplitKeyGuard {
  readonly #key: string;
  readonly #tails = new Map<string, Tail>();
  readonly #waiting: JsonObject[] = [];

  constructor(key = '') {
    this.#key = key.length >= SHORTEST_KEY ? key : '';
  }

  /** @returns the events that may go on now, in their order */
  push(event: JsonObject, pieces: Piece[]): JsonObject[] {
    if (!this.#key) return [event];
    for (const piece of pieces) this.#follow(piece);
    if (this.#tails.size + this.#waiting.length === 0) return [event];
    this.#waiting.push(event);
    const isInDoubt = this.#tails.values().some(({ text }) => text.length >= TELLING_LENGTH);
    return isInDoubt ? [] : this.flush();
  }

  flush(): JsonObject[] {
    return this.#waiting.splice(0);
  }

  #follow(piece: Piece): void {
    const before = this.#tails.get(piece.of) ?? { text: '', pieces: [] };
    let text = before.text + textIn(piece);
    const at = text.indexOf(this.#key);
    if (at >= 0) {
      cutEnd(before.pieces.splice(0), before.text.length - at);
      text = piece.holder[piece.field] = MARK + text.slice(at + this.#key.length);
    }
    const tail = this.#startOfKeyAtEndOf(text);
    if (!tail) this.#tails.delete(piece.of);
    else {
      const pieces = [...before.pieces, piece].slice(-this.#key.length);
      this.#tails.set(piece.of, { text: tail, pieces });
    }
  }

  #startOfKeyAtEndOf(text: string): string {
    const first = this.#key.charAt(0);
    const from = text.length - this.#key.length + 1;
    for (let at = text.indexOf(first, from); at >= 0; at = text.indexOf(first, at + 1))
      if (this.#key.startsWith(text.slice(at))) return text.slice(at);
    return '';
  }
}

export function textIn({ holder, field }: Piece): string {
  return holder[field] as string;
}

function cutEnd(pieces: Piece[], length: number): void {
  let left = length;
  for (const piece of pieces.toReversed()) {
    if (left <= 0) return;
    const text = textIn(piece);
    piece.holder[piece.field] = text.slice(0, -left);
    left -= text.length;
  }
}
