// Which roll-ups, and which records beyond them, make up a period. A record's time is its id's.
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** The lengths of time that are rolled up. Each is made from the one before. */
export const SPANS = [MINUTE, HOUR, DAY];

export interface Period {
  from: number;
  to: number;
}

/** With a `span`, it is read from the roll-ups of that length; without, from the records. */
export interface Piece extends Period {
  span?: number;
}

export interface Coverage {
  /** Records before this time are rolled up. */
  until: number;
  /** The minutes in which one has changed since. */
  changed: Set<number>;
}

export function floorTo(span: number, ms: number): number {
  return Math.floor(ms / span) * span;
}

export function ceilTo(span: number, ms: number): number {
  return Math.ceil(ms / span) * span;
}

/** Pieces that hold every instant of the period once, each from the longest span that is right. */
export function piecesOf({ from, to }: Period, coverage: Coverage, spans: number[]): Piece[] {
  if (from >= to) return [];
  const span = spans.at(-1);
  if (span === undefined) return [{ from, to }];
  const finer = (period: Period) => piecesOf(period, coverage, spans.slice(0, -1));

  const { until, changed } = coverage;
  const first = ceilTo(span, from);
  // A minute is stored as far as it has been counted, and a longer span only when it is whole.
  const last = span === MINUTE && to >= until ? until : floorTo(span, Math.min(to, until));
  if (first >= last) return finer({ from, to });

  const stale = [...new Set(changed.values().map((minute) => floorTo(span, minute)))]
    .filter((start) => start >= first && start < last)
    .toSorted((a, b) => a - b);
  const pieces = finer({ from, to: first });
  let next = first;
  for (const start of stale) {
    const end = Math.min(start + span, last);
    pieces.push({ from: next, to: start, span }, ...finer({ from: start, to: end }));
    next = end;
  }
  pieces.push({ from: next, to: last, span }, ...finer({ from: last, to }));
  return pieces.filter((piece) => piece.from < piece.to);
}

/** The start of each step that a period touches. */
export function stepsOf({ from, to }: Period, step: number): number[] {
  const first = floorTo(step, from);
  return Array.from({ length: Math.ceil((to - first) / step) }, (_, index) => first + index * step);
}
