import { z } from 'zod';

/** Who keeps a thing: people in the console, or the organization's YAML file. */
export const SOURCES = ['console', 'file'] as const;
export type Source = (typeof SOURCES)[number];

/** With no double or outer underscore, `<connector>__<tool>` splits in only one way. */
const SLUG = /^[a-z0-9]+(?:(?:-+|_)[a-z0-9]+)*$/;
const SLUG_RULE = 'Use lower-case letters and digits, joined by "-" or a single "_"';

export const slug = z.string().max(64).regex(SLUG, SLUG_RULE);

export const connectorName = slug
  .max(40)
  .refine((name) => name !== 'sluice' && name !== 'icon', 'This name is reserved; choose another');
