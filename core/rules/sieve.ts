import RE2 from 're2';
import { anchoredAtLines, type Pattern } from './pattern.ts';
import { WINDOW_BYTES } from './search.ts';

/** A ceiling for the automaton and the states that it caches, not an allocation. */
const SIEVE_MEMORY = 32 * 1024 * 1024;

/** Rules out most patterns in a single pass over a text, however many there are. */
export class Sieve {
  readonly #patterns: Pattern[];
  readonly #set: InstanceType<typeof RE2.Set> | undefined;

  constructor(patterns: Pattern[]) {
    this.#patterns = [...new Set(patterns)];
    const sources = this.#patterns.map(({ source }) => anchoredAtLines(source));
    try {
      this.#set = new RE2.Set(sources, 'u', { maxMem: SIEVE_MEMORY });
    } catch {
      // Patterns that each fit may not fit together. Then each is searched for by itself.
    }
  }

  /** The patterns that a search may find in this text, or in any of several that line breaks join. */
  suspects(bytes: Buffer): Pattern[] {
    const found = this.#set?.match(bytes);
    if (!found) return this.#patterns;
    const isLong = bytes.length > WINDOW_BYTES;
    if (found.length === 0 && !isLong) return [];
    return this.#patterns.filter(
      ({ isUnbounded }, index) => found.includes(index) || (isLong && isUnbounded),
    );
  }
}
