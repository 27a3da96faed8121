import type { Foundation } from '../services.ts';

export class RateLimits {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }
}
