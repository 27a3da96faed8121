// Schemas for what strangers publish: a bad ornament is dropped, and only a bad essential refuses.
import { z } from 'zod';
import type { LeftOut } from '../model.ts';

const MAX_LIST_LENGTH = 200;

/** One line with nothing that could hide or reorder the text around it. */
export function tidy(text: string, limit: number): string {
  const line = text
    .slice(0, limit * 2)
    .replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ')
    .trim();
  return (line.length > limit ? `${line.slice(0, limit - 1)}…` : line).toWellFormed();
}

export function maybe<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

export function prose(limit: number) {
  return maybe(z.string().transform((text) => tidy(text, limit) || undefined));
}

export function listOf<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess((list) => list ?? [], z.array(schema).max(MAX_LIST_LENGTH));
}

/** A value that is used as it stands, so it is never shortened. */
export const literal = z.union([z.string().max(2_048), z.number(), z.boolean()]).transform(String);
export const flag = maybe(z.boolean());
export const count = maybe(z.int().nonnegative());
export const link = maybe(z.url({ protocol: /^https?$/ }).max(500));
export const tags = listOf(z.string().max(100)).catch([]);

export function invalid({ issues: [issue] }: z.ZodError): LeftOut {
  const where = issue?.path.map(String).join('.') || 'entry';
  return { reason: 'invalid', detail: tidy(`${where}: ${issue?.message}`, 200) };
}
