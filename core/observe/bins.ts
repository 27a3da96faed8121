// Durations are counted in bins, each √2 times as wide as the last, so that counts can be added.
export const NO_BIN = 0;
export const BINS = 80;

const SHORTEST_MS = 0.25;

export function binOf(ms: number): number {
  return Math.min(BINS - 1, 1 + Math.floor(2 * Math.log2(Math.max(ms / SHORTEST_MS, 1))));
}

/** `binOf`, for MongoDB to work out. */
export function binExpression(field: string): object {
  const doublings = { $log: [{ $max: [{ $divide: [field, SHORTEST_MS] }, 1] }, 2] };
  return { $min: [BINS - 1, { $add: [1, { $floor: { $multiply: [2, doublings] } }] }] };
}

/** @returns nothing if no duration was counted */
export function percentileMs(bins: Float64Array, fraction: number): number | undefined {
  const counted = bins.subarray(NO_BIN + 1);
  let rank = fraction * counted.reduce((sum, count) => sum + count, 0);
  for (const [index, count] of counted.entries()) {
    if (count > 0 && rank <= count)
      return Number((SHORTEST_MS * 2 ** ((index + rank / count) / 2)).toPrecision(3));
    rank -= count;
  }
  return undefined;
}
