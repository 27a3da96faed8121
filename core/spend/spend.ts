import type { Foundation } from '../services.ts';

export class Spend {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }
}
