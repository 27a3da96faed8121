// The kinds of value that settings take. Each `error` ends the sentence "NAME must be …".
import { z } from 'zod';
import { type Network, parseNetwork } from '../../core/outbound/address.ts';

const A_YEAR_SECONDS = 365 * 24 * 3_600;

/**
 * A setting, and its line in docs/settings.md.
 * @param unset what holds without it, where its default would not say so
 */
export function setting<Schema extends z.ZodType>(
  schema: Schema,
  description: string,
  unset?: string,
): Schema {
  return schema.meta({ description, unset });
}

export const text = z.string().optional();
export const off = z.stringbool({ error: '1 or 0' }).default(false);

export const longSecret = z
  .string({ error: 'at least 32 characters long, with no spaces' })
  .regex(/^\S{32,}$/)
  .optional();

export const address = z
  .url({ protocol: /^https?$/, error: 'an http or https address' })
  .optional();

export const networks = z
  .string()
  .transform((list, context): Network[] => {
    try {
      return list
        .split(/[\s,]+/)
        .filter(Boolean)
        .map(parseNetwork);
    } catch {
      context.addIssue('address ranges with commas between them, such as 10.0.0.0/8,fd00::/8');
      return z.NEVER;
    }
  })
  .default([]);

export function seconds(fallback: number): z.ZodDefault<z.ZodCoercedNumber> {
  const error = `a number of seconds from 1 to ${A_YEAR_SECONDS}`;
  return z.coerce.number({ error }).min(1).max(A_YEAR_SECONDS).default(fallback);
}

export function bytes(fallback: string, leastMiB: number): z.ZodType<number> {
  const error = `a size of ${leastMiB}m or more, such as 512m or 2g`;
  return z
    .string()
    .default(fallback)
    .transform((size) => {
      const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([kmg]?)(?:i?b?)$/i.exec(size) ?? [];
      return Math.round(Number(amount) * 1024 ** ['', 'k', 'm', 'g'].indexOf(unit.toLowerCase()));
    })
    .pipe(z.number({ error }).min(leastMiB * 1024 * 1024));
}

export function sourceAddress(fallback: string): z.ZodType<URL | undefined> {
  const error = 'an http or https address, or empty to turn that source off';
  return z
    .string()
    .refine((url) => url === '' || /^https?:$/.test(URL.parse(url)?.protocol ?? ''), error)
    .default(fallback)
    .transform((url) => URL.parse(url) ?? undefined);
}
