import { count } from '../../core/config/findings.ts';
import type { Replay, Shift } from '../../core/config/replay.ts';

const HEADINGS: [heading: string, holds: (shift: Shift) => boolean][] = [
  ['Would now be refused', ({ now }) => now === 'refused'],
  ['Would now be paused for approval', ({ now }) => now === 'paused'],
  ['Would be newly allowed', ({ now }) => now === 'allowed'],
];

export function replayLines({ calls, shifts, costs }: Replay, period: string): string[] {
  const shifted = HEADINGS.flatMap(([heading, holds]) =>
    table(
      heading,
      shifts
        .filter(holds)
        .map(({ agent, resource, calls, was, reason }) => [
          agent,
          resource,
          count(calls, 'call'),
          reason ?? (was === 'paused' ? 'no longer waits for approval' : `was ${was}`),
        ]),
    ),
  );
  const priced = table(
    'Would cost otherwise, in micros',
    costs.map(({ agent, resource, wasMicros, nowMicros }) => [
      agent,
      resource,
      `${wasMicros.toLocaleString('en')} → ${nowMicros.toLocaleString('en')}`,
    ]),
  );
  return [
    '',
    `Held ${count(calls, 'call')} of the last ${period} against the file, dispatching nothing.`,
    ...(shifted.length > 0 ? shifted : ['Every one would end as it did.']),
    ...priced,
    'Rules and rate limits are not replayed.',
    '',
  ];
}

function table(heading: string, rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  );
  if (!widths) return [];
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)));
  return [`${heading}:`, ...lines.map((cells) => `  ${cells.join('  ').trimEnd()}`).toSorted()];
}
