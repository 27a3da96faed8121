import type { Foundation } from '../services.ts';

export class Capture {
  readonly foundation: Foundation;

  constructor(foundation: Foundation) {
    this.foundation = foundation;
  }
}
