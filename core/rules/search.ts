import RE2 from 're2';
import type { Budget } from './budget.ts';
import type { Pattern } from './pattern.ts';

export const WINDOW_BYTES = 1_310_720;

/**
 * An unbounded pattern may read to the end of the text for every match, however short. Past this
 * many matches in one text it is charged as if it did, which keeps the work from going quadratic.
 * A match counts once for each window that it may have read.
 */
const MATCHES_ON_TRUST = 1_000;

export interface Span {
  start: number;
  end: number;
}

/**
 * The pattern's matches, in order, as offsets into the text. Where the search cannot be finished,
 * the rest of the text is the last match.
 */
export function* matchesIn(
  text: string,
  pattern: Pattern,
  budget: Budget,
  windowBytes = WINDOW_BYTES,
): Generator<Span> {
  // Given a string, the addon may encode all of it again for each search.
  const bytes = Buffer.from(text);
  const toOffset = bytes.length === text.length ? (at: number) => at : offsetCounter(bytes);
  const charactersPerByte = text.length / (bytes.length || 1);
  const rest = (from: number): Span => ({ start: toOffset(from), end: text.length });
  budget.inspect(text.length);

  for (let from = 0, matches = 0; from <= bytes.length;) {
    if (!budget.takeSearch()) return yield rest(from);
    const edge = characterStart(bytes, from + windowBytes);
    // Only the whole text shows that a match in the window is not part of one that leaves it.
    const horizon = pattern.isUnbounded ? bytes.length : edge;
    const match = firstMatch(pattern, bytes, from, horizon);
    const isTrusted = !pattern.isUnbounded || matches < MATCHES_ON_TRUST;
    matches += Math.max(1, (horizon - from) / windowBytes);
    budget.read(((match && isTrusted ? match.end : horizon) - from) * charactersPerByte);

    if (edge < bytes.length) {
      const middle = characterStart(bytes, from + windowBytes / 2);
      if (pattern.isUnbounded) {
        if (!match || match.end >= edge) return yield rest(from);
      } else if (!match || match.start >= middle) {
        from = middle;
        continue;
      } else if (match.end === edge) {
        // It may go on past the edge, so it gets a window that starts with it.
        if (match.start === from) return yield rest(from);
        from = match.start;
        continue;
      }
    }
    if (!match) return;

    const { counts = true, offset = 0 } = pattern.review?.(match.bytes) ?? {};
    const start = match.start + offset;
    if (counts) yield { start: toOffset(start), end: toOffset(match.end) };
    from = Math.max(counts ? match.end : start, match.start + 1);
  }
}

/** The bytes before `from` stay in view, though unread, so that `^` and `\b` mean what they say. */
function firstMatch(
  { regex }: Pattern,
  bytes: Buffer,
  from: number,
  edge: number,
): (Span & { bytes: Buffer }) | undefined {
  regex.lastIndex = from;
  const found = regex.exec(edge < bytes.length ? bytes.subarray(0, edge) : bytes);
  return found ? { start: found.index, end: regex.lastIndex, bytes: found[0] } : undefined;
}

function characterStart(bytes: Buffer, at: number): number {
  let start = Math.min(at, bytes.length);
  while (((bytes[start] ?? 0) & 0xc0) === 0x80) start--;
  return start;
}

/** Turns rising byte offsets into string offsets, in one pass over the text. */
function offsetCounter(bytes: Buffer): (at: number) => number {
  let counted = 0;
  let offset = 0;
  return (at) => {
    const upTo = characterStart(bytes, at);
    offset += RE2.getUtf16Length(bytes.subarray(counted, upTo));
    counted = upTo;
    return offset;
  };
}
