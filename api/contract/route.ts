import { z } from 'zod';
import type { Permission } from '../../core/people/model.ts';

export interface Route {
  summary: string;
  /** `open` needs nobody; `signed-in` needs anybody. */
  access: Permission | 'open' | 'signed-in';
  /**
   * Holding the permission within one team, or over one's own, is enough to get in, and the handler
   * keeps to that reach. Without this, it must be held across the organization.
   */
  scoped?: true;
  /** For a POST that only reads or tries something out. Every other write goes into the trail. */
  changesNothing?: true;
  /** Its body is passed on to a server, so a number that a double would change keeps its digits. */
  keepsDigits?: true;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Left out, the reply is empty, or the handler sends the media type that `streams` names. */
  reply?: z.ZodType;
  streams?: string;
  status?: 201;
}

/** Keyed by method and path, as in `GET /api/agents/{name}`. */
export type RouteTable = Record<
  `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /api/${string}`,
  Route
>;

export type ParamNames<Key> = Key extends `${string}{${infer Name}}${infer Rest}`
  ? Name | ParamNames<Rest>
  : never;

export const timestamp = z.string().meta({ format: 'date-time' });

export const pageQuery = z.object({
  limit: z.coerce.number<number>().int().min(1).max(1_000).default(100),
  cursor: z.string().max(100).optional(),
});

/** For a list that is not newest first, and so has no key to go on from. */
export const positionQuery = pageQuery.extend({
  cursor: z
    .string()
    .regex(/^\d{1,9}$/, 'Send the next_cursor of the page before')
    .optional(),
});

export function pageSchema<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), total: z.int(), next_cursor: z.string().nullable() });
}

export const problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.string(),
    detail: z.string(),
    errors: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: 'Problem' });
