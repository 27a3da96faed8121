import type { Item, Reply } from '../api/types.ts';
import type { Tone } from '../ui/types.ts';

export type Card = Item<'GET /api/catalog'>;
export type Installed = Item<'GET /api/connectors'>;
export type CatalogItem = Reply<'GET /api/catalog/items/{id}'>;
export type Recipe = CatalogItem['recipes'][number];
export type Source = Reply<'GET /api/catalog/sources'>['sources'][number];

export const WAYS: Record<Recipe['way'], { label: string }> = {
  oauth: { label: 'OAuth' },
  open: { label: 'No sign-in' },
  token: { label: 'Token' },
  header: { label: 'Header' },
  address: { label: 'Your own address' },
  package: { label: 'Package' },
  container: { label: 'Container' },
};

export const SOURCES: Record<Source['name'], { label: string; description: string }> = {
  official: { label: 'Official', description: 'Servers that their vendors host.' },
  docker: { label: 'Docker MCP catalog', description: 'Remote servers and container images.' },
  registry: { label: 'MCP registry', description: 'Remote servers, and npm and PyPI packages.' },
};

export const SOURCE_STATUSES: Record<Source['status'], { label: string; tone: Tone }> = {
  built_in: { label: 'Built in', tone: 'neutral' },
  off: { label: 'Turned off', tone: 'neutral' },
  offline: { label: 'Offline', tone: 'neutral' },
  waiting: { label: 'Waiting to sync', tone: 'accent' },
  syncing: { label: 'Syncing', tone: 'accent' },
  synced: { label: 'Synced', tone: 'success' },
  failed: { label: 'Last sync failed', tone: 'danger' },
};

export function isBusy({ status }: Source): boolean {
  return status === 'syncing' || status === 'waiting';
}

export function isLocal({ way }: Recipe): boolean {
  return way === 'package' || way === 'container';
}
