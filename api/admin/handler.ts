import type { Context } from 'koa';
import type { z } from 'zod';
import type { Principal } from '../../core/people/model.ts';
import type { Services } from '../../core/services.ts';
import type { Page, PageRequest } from '../../core/storage/paging.ts';
import type { ParamNames, Route } from '../contract/route.ts';

type Parsed<Schema> = Schema extends z.ZodType ? z.output<Schema> : undefined;

interface AdminRequest<Key, Described extends Route> {
  params: Record<ParamNames<Key>, string>;
  query: Parsed<Described['query']>;
  body: Parsed<Described['body']>;
  principal: Described['access'] extends 'open' ? Principal | undefined : Principal;
  services: Services;
  ctx: Context;
}

type Reply<Described extends Route> = Described['reply'] extends z.ZodType
  ? z.output<Described['reply']>
  : void;

/** One function for each route of a table, held by the compiler to what the route describes. */
export type Handlers<Table extends Record<string, Route>> = {
  [Key in keyof Table]: (
    request: AdminRequest<Key, Table[Key]>,
  ) => Reply<Table[Key]> | Promise<Reply<Table[Key]>>;
};

export function listOf<Item>(
  { total, nextCursor }: Page<unknown>,
  items: Item[],
): { items: Item[]; total: number; next_cursor: string | null } {
  return { items, total, next_cursor: nextCursor };
}

/** A page of a list that has an order of its own, for a route with `positionQuery`. */
export function listByPosition<Row, Item>(
  rows: Row[],
  { limit, cursor }: PageRequest,
  view: (row: Row) => Item,
): ReturnType<typeof listOf<Item>> {
  const from = Number(cursor ?? 0);
  const items = rows.slice(from, from + limit).map((row) => view(row));
  const nextCursor = from + limit < rows.length ? String(from + limit) : null;
  return listOf({ items, total: rows.length, nextCursor }, items);
}

/** For an edit, in which a field that was left out must not overwrite the stored one. */
export function given<Fields extends object>(
  fields: Fields,
): { [Key in keyof Fields]?: Exclude<Fields[Key], undefined> } {
  return Object.fromEntries(
    Object.entries(fields).filter(([, value]) => value !== undefined),
  ) as ReturnType<typeof given<Fields>>;
}
