import type { Foundation } from '../services.ts';
import type { Icon } from './icons.ts';

export interface CatalogWorkflows {}

export class Catalog {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }

  /** Whether the catalog offers a server at this address. */
  lists(_url: string): Promise<boolean> {
    return Promise.resolve(false);
  }

  /** Stores the icon that was uploaded for the connector of this name, or removes it. */
  async setIcon(connector: string, icon: Icon | undefined): Promise<void> {
    const icons = this.foundation.database.collection<Icon & { _id: string }>('icons');
    const key = { _id: `connector:${connector}` };
    await (icon ? icons.replaceOne(key, icon, { upsert: true }) : icons.deleteOne(key));
  }
}
