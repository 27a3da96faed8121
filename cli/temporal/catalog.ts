import type { Client } from '@temporalio/client';
import type { CatalogWorkflows } from '../../core/catalog/catalog.ts';
import type { Settings } from '../settings.ts';

export function catalogWorkflows(_client: Client): CatalogWorkflows {
  return {};
}

export async function ensureCatalogSchedule(_client: Client, _settings: Settings): Promise<void> {}
