import { Catalog } from '../core/catalog/catalog.ts';
import type { CatalogSettings } from '../core/catalog/settings.ts';
import type { Foundation } from '../core/services.ts';
import type { Settings } from './settings.ts';

export function catalogSettings(settings: Settings): CatalogSettings {
  return {
    offline: settings.SLUICE_OFFLINE,
    addresses: { docker: settings.DOCKER_CATALOG_URL, registry: settings.MCP_REGISTRY_URL },
    syncEveryMs: Math.round(settings.MCP_REGISTRY_TTL_S) * 1000,
  };
}

export function createCatalog(foundation: Foundation, settings: Settings): Catalog {
  return new Catalog(foundation, catalogSettings(settings));
}
