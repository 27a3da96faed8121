import { z } from 'zod';
import type { Json } from '../../json/value.ts';
import { DownloadFailure } from '../download.ts';
import type { SourceReader } from './reader.ts';
import { readRegistryRow } from './registry-row.ts';

const PAGE_SIZE = 100;

const listing = z.object({
  servers: z.array(z.custom<Json>()).nullable(),
  metadata: z
    .object({
      nextCursor: z.string().max(2_048).nullish(),
      next_cursor: z.string().max(2_048).nullish(),
      total_pages: z.int().nullish(),
    })
    .nullish(),
});

/** Operators give the registry's root, its version's root, or the list itself. */
function listAddress(address: URL): URL {
  const url = new URL(address);
  const path = url.pathname.replace(/\/+$/, '');
  if (/(\/servers|\.json)$/.test(path)) return url;
  url.pathname = /\/v\d[\d.]*$/.test(path) ? `${path}/servers` : `${path}/v0.1/servers`;
  return url;
}

function parseListing(bytes: Buffer): z.output<typeof listing> {
  try {
    return listing.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch {
    throw new DownloadFailure('Its answer is not JSON with a "servers" list.');
  }
}

/** A position is the query that asks for a page. */
export const registryReader: SourceReader = {
  pageAddress(address, position) {
    const url = listAddress(address);
    url.searchParams.set('limit', String(PAGE_SIZE));
    url.searchParams.set('version', 'latest');
    for (const [name, value] of new URLSearchParams(position)) url.searchParams.set(name, value);
    return url;
  },

  readPage(bytes, address, position) {
    const { servers, metadata } = parseListing(bytes);
    const cursor = metadata?.nextCursor || metadata?.next_cursor;
    const asked = new URLSearchParams(position);
    const page = Number(asked.get('page') ?? 1);
    const hasNextNumber = !asked.has('cursor') && page < (metadata?.total_pages ?? 0);
    return {
      readings: (servers ?? []).values().map((row) => readRegistryRow(row, address)),
      next: cursor
        ? new URLSearchParams({ cursor }).toString()
        : hasNextNumber
          ? `page=${page + 1}`
          : undefined,
    };
  },
};
