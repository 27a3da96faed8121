import { SYNCED_SOURCES, type SyncedSource } from './model.ts';

export interface CatalogSettings {
  /** Stops every fetch. What was fetched before is still served. */
  offline: boolean;
  /** A source with no address is turned off, and its items are hidden. */
  addresses: Record<SyncedSource, URL | undefined>;
  syncEveryMs: number;
}

export function syncedSources({ addresses }: CatalogSettings): SyncedSource[] {
  return SYNCED_SOURCES.filter((source) => addresses[source]);
}

/** The rest of an address may hold a credential. */
export function shownAddress(url: URL): string {
  return url.origin + url.pathname;
}
