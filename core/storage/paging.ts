import type { Model, QueryFilter } from 'mongoose';

export const EXACT_TOTAL_UP_TO = 100_000;

export interface PageRequest {
  limit: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  total: number;
  nextCursor: string | null;
}

/** A page of a collection whose ids sort by time, newest first. */
export async function findPage<Item extends { _id: string }>(
  model: Model<Item>,
  filter: QueryFilter<Item>,
  { limit, cursor }: PageRequest,
  knownTotal?: number,
): Promise<Page<Item>> {
  const older = cursor ? { $and: [filter, { _id: { $lt: cursor } }] } : filter;
  const [found, total] = await Promise.all([
    model
      .find(older as QueryFilter<Item>)
      .sort({ _id: -1 })
      .limit(limit + 1)
      .lean<Item[]>(),
    knownTotal ?? model.countDocuments(filter).limit(EXACT_TOTAL_UP_TO),
  ]);
  return cut(found, limit, total, (item) => item._id);
}

/** The same for what is held in memory. */
export function pageOf<Item extends { uid: string }>(
  all: Item[],
  { limit, cursor }: PageRequest,
): Page<Item> {
  const older = all
    .filter((item) => !cursor || item.uid < cursor)
    .toSorted((a, b) => (a.uid < b.uid ? 1 : -1));
  return cut(older, limit, all.length, (item) => item.uid);
}

function cut<Item>(
  found: Item[],
  limit: number,
  total: number,
  cursorOf: (item: Item) => string,
): Page<Item> {
  const items = found.slice(0, limit);
  const last = items.at(-1);
  return { items, total, nextCursor: last && found.length > limit ? cursorOf(last) : null };
}
