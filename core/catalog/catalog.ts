import type { Foundation } from '../services.ts';

export interface CatalogWorkflows {}

export class Catalog {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }
}
