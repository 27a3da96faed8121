import type { IncomingMessage } from 'node:http';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import type { CoreSettings } from '../../core/services.ts';
import { clientAddress } from '../client-address.ts';

/** Counts in this process's memory, so that a stranger's refused request costs MongoDB nothing. */
export class AddressLimit {
  readonly #settings: CoreSettings;
  readonly #counts: RateLimiterMemory;

  constructor(settings: CoreSettings, perMinute: number) {
    this.#settings = settings;
    this.#counts = new RateLimiterMemory({ points: perMinute, duration: 60 });
  }

  /** Counts the request. @returns 0 if it may go on */
  secondsToWait(request: IncomingMessage): Promise<number> {
    return this.#counts.consume(clientAddress(request, this.#settings)).then(
      () => 0,
      ({ msBeforeNext }: RateLimiterRes) => Math.max(1, Math.ceil(msBeforeNext / 1000)),
    );
  }
}
