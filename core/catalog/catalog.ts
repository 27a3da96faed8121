import type { Connector } from '../connectors/model.ts';
import { rowOrNotFound } from '../organization/draft.ts';
import { Problem } from '../problem.ts';
import type { Foundation } from '../services.ts';
import { IconStore } from './icon-store.ts';
import type { Icon } from './icons.ts';
import { type Card, cardOf, Listing } from './listing.ts';
import type { Item } from './model.ts';
import { type CatalogSettings, syncedSources } from './settings.ts';
import { CatalogStore } from './store.ts';
import { CatalogSync } from './sync/sync.ts';
import { VENDOR_ITEMS } from './vendors.ts';

export interface CatalogWorkflows {
  /** Runs the sync's Schedule now, or after the run that is under way. */
  syncCatalog(): Promise<void>;
}

/** The servers that can be connected, and their icons. */
export class Catalog {
  readonly settings: CatalogSettings;
  readonly store: CatalogStore;
  readonly sync: CatalogSync;
  readonly #foundation: Foundation;
  readonly #icons: IconStore;
  #loaded: { generations: string; listing: Promise<Listing> } | undefined;

  constructor(foundation: Foundation, settings: CatalogSettings) {
    this.settings = settings;
    this.store = new CatalogStore(foundation.database);
    this.sync = new CatalogSync(foundation, settings, this.store);
    this.#foundation = foundation;
    this.#icons = new IconStore(foundation, settings.offline);
  }

  /** Loaded when first asked for, and again after a swap on any replica. */
  async listing(): Promise<Listing> {
    const live = await this.#liveGenerations();
    const generations = live.join();
    if (this.#loaded?.generations === generations) return this.#loaded.listing;
    const listing = this.#load(live);
    this.#loaded = { generations, listing };
    listing.catch(() => (this.#loaded = undefined));
    return listing;
  }

  async item(id: string): Promise<Item> {
    const item =
      VENDOR_ITEMS.find((vendor) => vendor.id === id) ??
      (await this.store.findItem(await this.#liveGenerations(), id));
    if (!item) throw Problem.notFound('catalog item', id);
    return item;
  }

  /** Whether the catalog offers a server at this very address. */
  async lists(url: string): Promise<boolean> {
    return (await this.listing()).at(url) !== undefined;
  }

  /** Stores the icon that was uploaded for the connector of this name, or removes it. */
  setIcon(connector: string, icon: Icon | undefined): Promise<void> {
    if (!icon) return this.#icons.removeUpload(connector);
    const { snapshot } = this.#foundation.organization;
    return this.#icons.upload(rowOrNotFound(snapshot, 'connectors', connector), icon);
  }

  async iconOfItem({ iconUrl }: Card): Promise<Icon | undefined> {
    return iconUrl ? this.#icons.fetched(iconUrl, 'public') : undefined;
  }

  /** Its upload, or else its catalog item's icon, or else its domain's. */
  async iconOfConnector(connector: Connector): Promise<Icon | undefined> {
    const uploaded = await this.#icons.uploaded(connector);
    if (uploaded) return uploaded;
    const card = (await this.listing()).behind(connector);
    if (card?.iconUrl) return this.iconOfItem(card);
    const { connection } = connector;
    if (!connection) return undefined;
    return this.#icons.fetched(new URL('/favicon.ico', connection.url).href, connection.trust);
  }

  async #liveGenerations(): Promise<string[]> {
    const states = await this.store.sources
      .find({ _id: { $in: syncedSources(this.settings) } }, 'live.id')
      .lean();
    return states.flatMap(({ live }) => live?.id ?? []).toSorted();
  }

  async #load(generations: string[]): Promise<Listing> {
    const cards = VENDOR_ITEMS.map(cardOf);
    for (const generation of generations)
      for await (const item of this.store.itemsOf(generation)) cards.push(cardOf(item));
    return Listing.of(cards);
  }
}
