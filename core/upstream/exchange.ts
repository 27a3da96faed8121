import type { IncomingHttpHeaders } from 'node:http';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Dispatcher } from 'undici';
import { type Eventually, InOrder } from '../eventually.ts';
import { FairShare } from '../fair-share.ts';
import { endOfTurn } from '../turn.ts';
import { type HttpReply, networkFailure, UpstreamFailure } from './failure.ts';

const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
const BYTE_ORDER_MARK = '\ufeff';

/** Where a server is, and all that Sluice sends it besides the protocol's own headers. */
export interface Endpoint {
  url: URL;
  headers: Record<string, string>;
  dispatcher: Dispatcher;
}

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  headers: Record<string, string>;
  body?: string;
}

/**
 * One HTTP request and its reply. It sits on undici's handler interface because only that says
 * whether a request left this machine, and because it spares each call a stream.
 */
export class Exchange implements Dispatcher.DispatchHandler {
  /** Settles when the reply has ended; rejects only with an `UpstreamFailure`. */
  readonly reply: Promise<HttpReply>;
  sent = false;
  ended = false;
  headers: IncomingHttpHeaders = {};
  /** Where an event stream can be taken up again, and after how long. */
  lastEventId: string | undefined;
  retryMs: number | undefined;
  onEventStream: (() => void) | undefined;

  readonly #outcome = Promise.withResolvers<HttpReply>();
  readonly #onEvent: ((event: EventSourceMessage) => Eventually<void>) | undefined;
  #controller: Dispatcher.DispatchController | undefined;
  #abortReason: UpstreamFailure | undefined;
  #status = 0;
  /** Decoded as it arrives, since a large body in one go would hold up other calls. */
  #body = '';
  readonly #decoder = new StringDecoder();
  #events: InOrder | undefined;
  #heldBytes = 0;
  #feedEvents: ((chunk: Buffer) => void) | undefined;
  #deadline: NodeJS.Timeout | undefined;

  constructor(
    endpoint: Endpoint,
    request: HttpRequest,
    onEvent?: (event: EventSourceMessage) => Eventually<void>,
  ) {
    this.reply = this.#outcome.promise;
    this.#onEvent = onEvent;
    const { url } = endpoint;
    endpoint.dispatcher.dispatch(
      {
        origin: url.origin,
        path: url.pathname + url.search,
        method: request.method,
        headers: { ...endpoint.headers, ...request.headers },
        body: request.body,
      },
      this,
    );
  }

  get isEventStream(): boolean {
    return this.#feedEvents !== undefined;
  }

  /** A request that has not left yet never will. */
  abort(reason?: UpstreamFailure): void {
    if (this.ended) return;
    this.#abortReason =
      reason ?? new UpstreamFailure('cancelled', 'The request was given up.', this.sent);
    this.#controller?.abort(this.#abortReason);
    this.onResponseError(undefined, this.#abortReason);
  }

  abortAfter(ms: number, reason?: () => UpstreamFailure): void {
    if (!this.ended) this.#deadline = setTimeout(() => this.abort(reason?.()), ms).unref();
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    if (this.#abortReason) return controller.abort(this.#abortReason);
    this.#controller = controller;
    this.sent = true;
  }

  onResponseStart(_: unknown, status: number, headers: IncomingHttpHeaders): void {
    this.#status = status;
    this.headers = headers;
    if (Number(headers['content-length']) > MAX_MESSAGE_BYTES) return this.#abortAsTooLarge();
    if (status !== 200 || !/^text\/event-stream/i.test(String(headers['content-type']))) return;

    const decoder = new TextDecoder();
    const share = new FairShare();
    const inOrder = (this.#events = new InOrder());
    const events = createParser({
      onEvent: (event) => {
        this.#heldBytes = 0;
        const reading = inOrder.run(() => this.#onEvent?.(event));
        if (reading) this.#pauseUntil(reading);
      },
      onId: (id) => (this.lastEventId = id),
      onRetry: (retryMs) => (this.retryMs = retryMs),
    });
    this.#feedEvents = (chunk) => {
      const startedAt = performance.now();
      events.feed(decoder.decode(chunk, { stream: true }));
      // One large message is no flood.
      if (this.#heldBytes === 0) this.#pauseFor(share.pauseAfter(startedAt));
    };
    this.onEventStream?.();
  }

  onResponseData(_: unknown, chunk: Buffer): void {
    this.#heldBytes += chunk.length;
    if (this.#heldBytes > MAX_MESSAGE_BYTES) this.#abortAsTooLarge();
    else if (this.#feedEvents) this.#feedEvents(chunk);
    else this.#body += this.#decoder.write(chunk);
  }

  onResponseEnd(): void {
    const text = this.#body + this.#decoder.end();
    const body = text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text;
    const reply = { status: this.#status, headers: this.headers, body };
    this.#end();
    const read = this.#events?.pending?.then(endOfTurn) ?? endOfTurn();
    read.then(() => this.#outcome.resolve(reply), this.#outcome.reject);
  }

  onResponseError(_: unknown, error: Error): void {
    this.#end();
    const fail = () => this.#outcome.reject(networkFailure(error, this.sent));
    // An answer that came whole before the connection broke still counts.
    if (this.#events?.pending) this.#events.pending.then(fail, fail);
    else fail();
  }

  #end(): void {
    this.ended = true;
    this.#body = '';
    clearTimeout(this.#deadline);
  }

  /** TCP then holds a flooding server back, and the process has time for everyone else. */
  #pauseFor(ms: number): void {
    if (ms > 0 && !this.#controller?.paused) this.#pauseUntil(sleep(ms));
  }

  #pauseUntil(done: Promise<void>): void {
    if (!this.ended) this.#controller?.pause();
    done.then(
      () => this.ended || this.#controller?.resume(),
      (failure: UpstreamFailure) => this.abort(failure),
    );
  }

  #abortAsTooLarge(): void {
    this.abort(new UpstreamFailure('too_large', 'The server sent a message of over 32 MiB.', true));
  }
}
