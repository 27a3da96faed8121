import type { Replay, Shift } from '../../core/config/replay.ts';
import { counted } from '../../core/words.ts';

const HEADINGS: [heading: string, holds: (shift: Shift) => boolean][] = [
  ['Would now be refused', ({ now }) => now === 'refused'],
  ['Would now be paused for approval', ({ now }) => now === 'paused'],
  ['Would be newly allowed', ({ now }) => now === 'allowed'],
];

export function replayLines(
  { calls, shifts, ruled, outdated, costs, uncaptured }: Replay,
  period: string,
): string[] {
  const shifted = HEADINGS.flatMap(([heading, holds]) =>
    table(
      heading,
      shifts
        .filter(holds)
        .map(({ agent, resource, calls, was, reason }) => [
          agent,
          resource,
          counted(calls, 'call'),
          reason ?? (was === 'paused' ? 'no longer waits for approval' : `was ${was}`),
        ]),
    ),
  );
  const matched = table(
    'Would match a new or changed rule',
    ruled.map(({ agent, resource, calls, rule, action, phase }) => [
      agent,
      resource,
      counted(calls, 'call'),
      `${rule} would ${action} ${phase}`,
    ]),
  );
  const unmatched = table(
    'Matched a rule that the file edits or drops',
    outdated.map(({ agent, resource, calls, rule, action, change }) => [
      agent,
      resource,
      counted(calls, 'call'),
      `${rule} did ${action}, and is ${change}`,
    ]),
  );
  const changes = [...shifted, ...matched, ...unmatched];
  if (uncaptured > 0)
    changes.push(
      `Not held against new or changed rules, for want of captured content: ${counted(uncaptured, 'call')}.`,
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
    `Held ${counted(calls, 'call')} of the last ${period} against the file, dispatching nothing.`,
    ...(changes.length > 0 ? changes : ['Every one would end as it did.']),
    ...priced,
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
