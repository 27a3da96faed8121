import type { z } from 'zod';
import type { Catalog } from '../../core/catalog/catalog.ts';
import { whyUnavailable } from '../../core/catalog/container.ts';
import type { Card, Listing } from '../../core/catalog/listing.ts';
import {
  type Reason,
  REASONS,
  type Recipe,
  SYNCED_SOURCES,
  type SyncedSource,
} from '../../core/catalog/model.ts';
import { shownAddress } from '../../core/catalog/settings.ts';
import type { SourceState } from '../../core/catalog/store.ts';
import { VENDOR_ITEMS } from '../../core/catalog/vendors.ts';
import type { Connector } from '../../core/connectors/model.ts';
import type * as contract from '../contract/catalog.ts';

type CardView = z.output<typeof contract.card>;
type SourceView = z.output<typeof contract.source>;

/** @param connectors those that the person may see, by which an item shows as installed */
export function cardViewer(listing: Listing, connectors: Connector[]): (card: Card) => CardView {
  const installed = Map.groupBy(connectors, (connector) => listing.behind(connector)?.id);
  return (card) => ({
    id: card.id,
    source: card.source,
    title: card.title,
    description: card.description,
    section: card.category,
    publisher: card.publisher ?? null,
    stars: card.stars ?? null,
    license: card.license ?? null,
    repository: card.repository ?? null,
    icon: card.iconUrl ? `item:${card.id}` : null,
    ways: card.ways,
    installed_as: installed.get(card.id)?.map(({ id }) => id) ?? [],
  });
}

export function recipeView(recipe: Recipe): z.output<typeof contract.recipe> {
  const fields = recipe.fields.map((field) => ({
    name: field.name,
    description: field.description ?? null,
    required: field.required,
    secret: field.secret,
    default: field.default ?? null,
    choices: field.choices ?? null,
  }));
  if (recipe.way === 'package') {
    const { way, runner, args } = recipe;
    return { way, fields, runner, package: recipe.package, args };
  }
  if (recipe.way === 'container') {
    return {
      way: recipe.way,
      fields,
      image: recipe.image,
      hosts: recipe.hosts ?? null,
      needs_host_folders: recipe.needsHostFolders,
      needs_engine_socket: recipe.needsEngineSocket,
      unavailable: whyUnavailable(recipe) ?? null,
    };
  }
  const { way, url, headers, ownApp = false } = recipe;
  return { way, fields, url, headers, own_app: ownApp };
}

const EMPTY_SOURCE = {
  address: null,
  synced_at: null,
  listed: 0,
  left_out: [],
  progress: null,
  failure: null,
};

export async function sourcesView(
  catalog: Catalog,
): Promise<{ offline: boolean; sources: SourceView[] }> {
  const synced = await Promise.all(SYNCED_SOURCES.map((name) => sourceView(catalog, name)));
  const listed = VENDOR_ITEMS.length;
  return {
    offline: catalog.settings.offline,
    sources: [{ ...EMPTY_SOURCE, name: 'official', status: 'built_in', listed }, ...synced],
  };
}

function statusOf({ progress, requested, failure, live }: SourceState): SourceView['status'] {
  if (progress) return 'syncing';
  if (requested) return 'waiting';
  if (failure) return 'failed';
  return live ? 'synced' : 'waiting';
}

async function sourceView({ settings, store }: Catalog, name: SyncedSource): Promise<SourceView> {
  const address = settings.addresses[name];
  if (!address) return { ...EMPTY_SOURCE, name, status: 'off' };
  const state = await store.stateOf(name);
  const { live, progress, failure } = state;
  const toProbe = (generation: string) =>
    store.entries.countDocuments({ generation, state: 'unprobed' });
  return {
    name,
    status: settings.offline ? 'offline' : statusOf(state),
    address: shownAddress(address),
    synced_at: live?.syncedAt.toISOString() ?? null,
    listed: live?.listed ?? 0,
    left_out: (Object.entries(live?.leftOut ?? {}) as [Reason, number][]).map(
      ([reason, count]) => ({ reason, label: REASONS[reason], count }),
    ),
    progress:
      progress && !settings.offline
        ? { read: progress.read, to_probe: await toProbe(progress.id) }
        : null,
    failure: failure ? { at: failure.at.toISOString(), message: failure.message } : null,
  };
}
