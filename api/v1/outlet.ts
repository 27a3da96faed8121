import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Outlet } from '../../core/models/dialects/dialect.ts';
import { eventText, KEEP_ALIVE, openEventStream } from '../event-stream.ts';

/** A caller that stops reading would hold its round, and the round's reservation, for ever. */
const MAX_STALL_MS = 600_000;

/** It opens with its first event, so that an error before then keeps its HTTP status. */
export class HttpOutlet implements Outlet {
  readonly #response: ServerResponse;
  readonly #hungUp: AbortSignal;

  constructor(response: ServerResponse, hungUp: AbortSignal) {
    this.#response = response;
    this.#hungUp = hungUp;
  }

  send(data: string, name?: string): void {
    this.#write(name ? eventText(name, data) : `data: ${data}\n\n`);
  }

  keepAlive(): void {
    this.#write(KEEP_ALIVE);
  }

  drained(): Promise<unknown> | undefined {
    if (!this.#response.writableNeedDrain) return undefined;
    const stall = setTimeout(() => this.#response.destroy(), MAX_STALL_MS).unref();
    return once(this.#response, 'drain', { signal: this.#hungUp })
      .catch(() => {})
      .finally(() => clearTimeout(stall));
  }

  #write(text: string): void {
    if (this.#hungUp.aborted || this.#response.writableEnded) return;
    if (!this.#response.headersSent) openEventStream(this.#response);
    this.#response.write(text);
  }
}
