import type { CreateQueryResult } from '@tanstack/svelte-query';
import { read, refresh } from '../api/queries.ts';
import type { Reply } from '../api/types.ts';
import { isBusy } from './catalog.ts';

const WHILE_SYNCING_MS = 1_500;
const SOURCES_ROUTE = 'GET /api/catalog/sources';

/** Follows a sync while one runs, and reads the catalog again when a source swaps in. */
export function followSources(): CreateQueryResult<Reply<typeof SOURCES_ROUTE>> {
  let isSyncing = $state(false);
  let lastSwaps: string | undefined;
  const query = read(SOURCES_ROUTE, () => ({
    refetchInterval: isSyncing ? WHILE_SYNCING_MS : undefined,
  }));

  $effect(() => {
    const sources = query.data?.sources;
    if (!sources) return;
    isSyncing = sources.some(isBusy);
    const swaps = sources.map((source) => source.synced_at).join();
    if (swaps !== (lastSwaps ?? swaps)) void refresh((key) => key !== SOURCES_ROUTE);
    lastSwaps = swaps;
  });
  return query;
}
