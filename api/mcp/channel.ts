import type { Channel, Dialogue } from '../../core/calls/call.ts';
import { type Json, type JsonObject, objectOrEmpty } from '../../core/json/value.ts';
import { NOTICE } from '../../core/protocol/messages.ts';
import { isRequestId, type RpcRequest } from './message.ts';
import type { Outlet } from './responder.ts';
import { noticeJson } from './translate.ts';

/** A call's way back to its agent: the POST that brought it, or the one that continues it. */
export class HttpChannel implements Channel {
  readonly progress: Channel['progress'];
  dialogue: Dialogue | undefined;
  readonly #cancelled = new AbortController();
  readonly #deserted = new AbortController();
  readonly #isModern: boolean;
  #outlet: Outlet | undefined;
  #progressToken: Json | undefined;

  constructor(outlet: Outlet, { era, params }: RpcRequest) {
    this.#isModern = era === 'modern';
    this.attach(outlet, objectOrEmpty(params._meta).progressToken);
    if (this.#progressToken === undefined) return;
    this.progress = (progress: JsonObject) => {
      const progressToken = this.#progressToken;
      if (progressToken !== undefined) this.notify(NOTICE.progress, { ...progress, progressToken });
    };
  }

  get cancelled(): AbortSignal {
    return this.#cancelled.signal;
  }

  get deserted(): AbortSignal {
    return this.#deserted.signal;
  }

  attach(outlet: Outlet, progressToken: Json | undefined): void {
    this.#outlet = outlet;
    this.#progressToken = isRequestId(progressToken) ? progressToken : undefined;
    // Since 2026, to hang up is to cancel. Before, only a notification cancels.
    outlet.onHangUp(() => (this.#isModern ? this.cancel() : this.#deserted.abort()));
  }

  detach(): void {
    this.#outlet = undefined;
  }

  cancel(): void {
    this.#cancelled.abort();
    this.#deserted.abort();
  }

  notify(method: string, params: JsonObject): void {
    this.#outlet?.notify(noticeJson(method, params));
  }

  keepAlive(): void {
    this.#outlet?.keepAlive();
  }
}
