// Cached reads. Each takes its input as a function, and reads again when what that uses changes.
import {
  createInfiniteQuery,
  createQuery,
  type CreateInfiniteQueryResult,
  type CreateQueryResult,
  keepPreviousData,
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
  /** The last data stay while the next are on their way, so that typing does not flicker. */
  keepsLast?: boolean;
}

type Reading<Key extends RouteKey> = () => Input<Key> & ReadOptions;

interface Split {
  input: { query?: object };
  options: Omit<ReadOptions, 'keepsLast'> & { placeholderData?: typeof keepPreviousData };
}

function split({ enabled, refetchInterval, keepsLast, ...input }: ReadOptions = {}): Split {
  const placeholderData = keepsLast ? keepPreviousData : undefined;
  return { input, options: { enabled, refetchInterval, placeholderData } };
}

export function read<Key extends RouteKey>(
  key: Key,
  reading?: Reading<Key>,
): CreateQueryResult<Reply<Key>> {
  return createQuery(() => {
    const { input, options } = split(reading?.());
    return {
      queryKey: [key, input],
      queryFn: ({ signal }) => send(key, { ...input, signal }) as Promise<Reply<Key>>,
      ...options,
    };
  });
}

function fetchPage<Key extends ListKey>(
  key: Key,
  input: Split['input'],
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
    const { input, options } = split(reading?.());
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
    return { queryKey: [key, input, 'all'], queryFn, ...options };
  });
}

export type PagedQuery<One> = CreateInfiniteQueryResult<{ items: One[]; total: number }>;

/** A list that grows by a page at a time; see `LoadMore`. */
export function readPages<Key extends ListKey>(
  key: Key,
  reading?: Reading<Key>,
): PagedQuery<Item<Key>> {
  return createInfiniteQuery(() => {
    const { input, options } = split(reading?.());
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
      ...options,
    };
  });
}

/** Reads again what is on the screen, or only the routes that `matches` picks. */
export function refresh(matches: (key: string) => boolean = () => true): Promise<void> {
  return queryClient.invalidateQueries({
    predicate: ({ queryKey }) => matches(String(queryKey[0])),
  });
}
