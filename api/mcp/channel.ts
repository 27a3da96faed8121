import type { Channel } from '../../core/calls/call.ts';
import { type JsonObject, objectOrEmpty } from '../../core/json/value.ts';
import { isRequestId, type RpcRequest } from './message.ts';
import type { Responder } from './responder.ts';

/** A call's way back to its agent, over the POST that brought it. */
export class HttpChannel implements Channel {
  readonly progress: Channel['progress'];
  readonly #responder: Responder;
  readonly #cancelled = new AbortController();
  readonly #deserted = new AbortController();

  constructor(responder: Responder, { era, params }: RpcRequest) {
    this.#responder = responder;
    const { progressToken } = objectOrEmpty(params._meta);
    if (isRequestId(progressToken)) {
      this.progress = (progress: JsonObject) =>
        responder.notify(
          JSON.stringify({
            jsonrpc: '2.0',
            method: 'notifications/progress',
            params: { ...progress, progressToken },
          }),
        );
    }
    // Since 2026, to hang up is to cancel. Before, only a notification cancels.
    responder.onHangUp(() => (era === 'modern' ? this.cancel() : this.#deserted.abort()));
  }

  get cancelled(): AbortSignal {
    return this.#cancelled.signal;
  }

  get deserted(): AbortSignal {
    return this.#deserted.signal;
  }

  cancel(): void {
    this.#cancelled.abort();
    this.#deserted.abort();
  }

  keepAlive(): void {
    this.#responder.keepAlive();
  }
}
