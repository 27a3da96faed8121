// A scenario is a file in scenarios/ whose default export is an async function. It starts what it
// needs with test/support (the shared MongoDB and Temporal are up), checks every reply, and prints
// with `printTable`. Inputs come from `seededRandom`, so that no run is tuned to its own.

export const SEED = Number(process.env.SLUICE_BENCH_SEED ?? Date.now() % 1_000_000);

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed = SEED) {
  let state = (seed % 2_147_483_646) + 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** Text like prose, of exactly that length. */
export function seededText(length, random = seededRandom()) {
  const word = () =>
    Math.floor(random() * 26 ** (2 + Math.floor(random() * 6)))
      .toString(26)
      .replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const words = [];
  for (let size = 0; size <= length; size += words.at(-1).length + 1) words.push(word());
  return words.join(' ').slice(0, length);
}

export function percentile(values, fraction) {
  return values.toSorted((a, b) => a - b)[
    Math.min(values.length - 1, Math.floor(values.length * fraction))
  ];
}

export const median = (values) => percentile(values, 0.5);

/** The milliseconds that each of `count` runs took, one after another. */
export async function timeEach(count, run) {
  const times = [];
  for (let index = 0; index < count; index++) {
    const startedAt = performance.now();
    await run(index);
    times.push(performance.now() - startedAt);
  }
  return times;
}

export function figure(value) {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** The median of several rounds, and their range. */
export function withSpread(rounds) {
  return `${figure(median(rounds))} (${figure(Math.min(...rounds))}–${figure(Math.max(...rounds))})`;
}

/** Prints rows, objects with the same keys, as a Markdown table. */
export function printTable(title, rows) {
  const cell = (value) => (typeof value === 'number' ? figure(value) : String(value));
  const lines = [Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(cell))];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  const table = lines.map(
    (line) => `| ${line.map((text, column) => text.padEnd(widths[column])).join(' | ')} |`,
  );
  console.log(`\n${title}\n\n${table.join('\n')}`);
}
