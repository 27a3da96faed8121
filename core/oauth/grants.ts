import type { Foundation } from '../services.ts';

export interface OAuthWorkflows {}

export class OAuthGrants {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }
}
