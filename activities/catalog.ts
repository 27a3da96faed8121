import type { Services } from '../core/services.ts';

export interface CatalogActivities {}

export function catalogActivities(_services: Services): CatalogActivities {
  return {};
}
