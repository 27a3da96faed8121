import { Catalog } from '../core/catalog/catalog.ts';
import type { Foundation } from '../core/services.ts';
import type { Settings } from './settings.ts';

export function createCatalog(foundation: Foundation, _settings: Settings): Catalog {
  return new Catalog(foundation);
}
