// Cached reads. Each takes its input as a function, and reads again when what that uses changes.
import {
  createInfiniteQuery,
  createQuery,
  type CreateInfiniteQueryResult,
  type CreateQueryResult,
  QueryClient,
} from '@tanstack/svelte-query';
import { ApiError, send } from './client.ts';
import type { Input, Item, ListKey, Page, Reply, RouteKey } from './types.ts';

const LARGEST_PAGE = 1_000;
const RETRIES = 2;

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // Sluice may well be on this machine, so the browser's idea of "offline" says nothing.
      networkMode: 'always',
      // Its copies would turn a 64-bit number into an object.
      structuralSharing: false,
      retry: (failures, error) =>
        failures < RETRIES &&
        !(error instanceof ApiError && error.status >= 400 && error.status < 500),
    },
  },
});

interface ReadOptions {
  enabled?: boolean;
  refetchInterval?: number;
}

type Reading<Key extends RouteKey> = () => Input<Key> & ReadOptions;
type Split = ReadOptions & { query?: object };

export function read<Key extends RouteKey>(
  key: Key,
  reading?: Reading<Key>,
): CreateQueryResult<Reply<Key>> {
  return createQuery(() => {
    const { enabled, refetchInterval, ...input } = (reading?.() ?? {}) as Split;
    return {
      queryKey: [key, input],
      queryFn: ({ signal }) => send(key, { ...input, signal }) as Promise<Reply<Key>>,
      enabled,
      refetchInterval,
    };
  });
}

function fetchPage<Key extends ListKey>(
  key: Key,
  input: Split,
  paging: object,
): Promise<Page<Item<Key>>> {
  return send(key, { ...input, query: { ...input.query, ...paging } }) as Promise<Page<Item<Key>>>;
}

/** Every item of a list that is bounded by what admins configure. */
export function readAll<Key extends ListKey>(
  key: Key,
  reading?: Reading<Key>,
): CreateQueryResult<Item<Key>[]> {
  return createQuery(() => {
    const { enabled, refetchInterval, ...input } = (reading?.() ?? {}) as Split;
    const queryFn = async () => {
      const items: Item<Key>[] = [];
      let cursor: string | undefined;
      do {
        const page = await fetchPage(key, input, { limit: LARGEST_PAGE, cursor });
        items.push(...page.items);
        cursor = page.next_cursor ?? undefined;
      } while (cursor);
      return items;
    };
    return { queryKey: [key, input, 'all'], queryFn, enabled, refetchInterval };
  });
}

export type PagedQuery<One> = CreateInfiniteQueryResult<{ items: One[]; total: number }>;

/** A list that grows by a page at a time; see `LoadMore`. */
export function readPages<Key extends ListKey>(
  key: Key,
  reading?: Reading<Key>,
): PagedQuery<Item<Key>> {
  return createInfiniteQuery(() => {
    const { enabled, refetchInterval, ...input } = (reading?.() ?? {}) as Split;
    return {
      queryKey: [key, input, 'pages'],
      queryFn: ({ pageParam }: { pageParam: string }) =>
        fetchPage(key, input, { cursor: pageParam }),
      initialPageParam: '',
      getNextPageParam: (last: Page<Item<Key>>) => last.next_cursor,
      select: ({ pages }: { pages: Page<Item<Key>>[] }) => ({
        items: pages.flatMap((page) => page.items),
        total: pages[0]?.total ?? 0,
      }),
      enabled,
      refetchInterval,
    };
  });
}

/** Reads again what is on the screen, or only the routes that `matches` picks. */
export function refresh(matches: (key: string) => boolean = () => true): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey }) => matches(String(queryKey[0])),
  });
}
