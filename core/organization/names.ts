import { z } from 'zod';
import { Problem } from '../problem.ts';

/** Who keeps a thing: people in the console, or the organization's YAML file. */
export const SOURCES = ['console', 'file'] as const;
export type Source = (typeof SOURCES)[number];

/** What the file declares changes only there, so that the file always tells the truth. */
export function editable<Row extends { id: string; source: Source }>(row: Row): Row {
  if (row.source === 'console') return row;
  throw managedByFile(row.id);
}

export function managedByFile(name: string): Problem {
  return Problem.conflict(
    'managed_by_file',
    `"${name}" is declared in the organization's file: change it there and apply the file.`,
  );
}

/** With no double or outer underscore, `<connector>__<tool>` splits in only one way. */
const SLUG = /^[a-z0-9]+(?:(?:-+|_)[a-z0-9]+)*$/;
const SLUG_RULE = 'Use lower-case letters and digits, joined by "-" or a single "_"';

export const slug = z.string().max(64).regex(SLUG, SLUG_RULE);

export const connectorName = slug
  .max(40)
  .refine((name) => name !== 'sluice' && name !== 'icon', 'This name is reserved; choose another');
