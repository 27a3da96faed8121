import { isObject, type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import {
  type Answer,
  META,
  MODERN_VERSION,
  RPC_CODE,
  type RpcError,
  rpcError,
  SLUICE_INFO,
} from '../protocol/messages.ts';
import { encodeHeaderValue, mirroredName } from '../protocol/mirrored-headers.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { SseTransport } from './sse-transport.ts';
import { StreamableTransport } from './streamable-transport.ts';
import type { Transport, TransportName, TransportOwner } from './transport.ts';

/** Progress restarts a request's time-out, until it has run for this many times as long. */
export const PROGRESS_CEILING = 10;
const NOTIFY_TIMEOUT_MS = 10_000;
/** A reply normally ends right after its answer; one that stays open is cut. */
const LINGER_MS = 1_000;
/** Each answer to a server's request takes a connection, and all connectors share the supply. */
const MAX_ANSWERS_IN_FLIGHT = 16;

const MODERN_ENVELOPE = {
  [META.protocolVersion]: MODERN_VERSION,
  [META.clientCapabilities]: {},
  [META.clientInfo]: SLUICE_INFO,
};

export interface RequestOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  /** `Mcp-Param-*`, which only a modern server is sent. */
  paramHeaders?: Record<string, string>;
  onProgress?: (progress: JsonObject) => void;
}

interface Pending {
  settle(outcome: Answer | UpstreamFailure): void;
  progress(progress: JsonObject): void;
}

/** JSON-RPC with one server for one agent. It changes nothing in a message, and never resends. */
export class Session implements TransportOwner {
  endpoint: Endpoint;
  /** Unset until the handshake has agreed on one. */
  protocol: string | undefined;
  /** Whether a new session is needed for the next request. */
  isLost = false;
  /** Told of each notification that belongs to no request. */
  onNotification: ((method: Json) => void) | undefined;

  readonly transport: Transport;
  readonly #pending = new Map<Json | undefined, Pending>();
  #lastId = 0;
  #answersInFlight = 0;
  #closeWhenIdle = false;

  constructor(endpoint: Endpoint, transport: TransportName, protocol?: string) {
    this.endpoint = endpoint;
    this.protocol = protocol;
    this.transport = transport === 'sse' ? new SseTransport(this) : new StreamableTransport(this);
  }

  /** Rejects only with an `UpstreamFailure`. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<Answer> {
    const { timeoutMs, signal, onProgress } = options;
    if (signal?.aborted)
      return Promise.reject(new UpstreamFailure('cancelled', 'The call was cancelled.', false));

    const id = ++this.#lastId;
    const { exchange, outcome } = this.transport.send(
      { jsonrpc: '2.0', id, method, params: this.#withMeta(params, onProgress && id) },
      this.#headersFor(method, params, options.paramHeaders),
    );
    const ceiling = performance.now() + timeoutMs * (PROGRESS_CEILING - 1);

    return new Promise((resolve, reject) => {
      const giveUp = (kind: 'timeout' | 'cancelled', message: string) => {
        if (exchange.sent && this.protocol && this.protocol !== MODERN_VERSION) {
          this.notify('notifications/cancelled', { requestId: id, reason: message }).catch(
            () => {},
          );
        }
        settle(new UpstreamFailure(kind, message, exchange.sent));
      };
      const cancel = () => giveUp('cancelled', 'The call was cancelled.');
      const timeout = setTimeout(
        giveUp,
        timeoutMs,
        'timeout',
        'The server did not answer in time.',
      );

      const settle = (result: Answer | UpstreamFailure) => {
        if (!this.#pending.delete(id)) return;
        clearTimeout(timeout);
        signal?.removeEventListener('abort', cancel);
        if (result instanceof UpstreamFailure) {
          exchange.abort();
          reject(result);
        } else {
          if (!exchange.ended) setTimeout(() => exchange.abort(), LINGER_MS).unref();
          resolve(result);
        }
        if (this.#closeWhenIdle) this.close();
      };
      const progress = (update: JsonObject) => {
        if (performance.now() < ceiling) timeout.refresh();
        onProgress?.(update);
      };

      this.#pending.set(id, { settle, progress });
      signal?.addEventListener('abort', cancel);
      outcome.catch(settle);
    });
  }

  notify(method: string, params?: JsonObject, timeoutMs = NOTIFY_TIMEOUT_MS): Promise<void> {
    return this.#post({ method, params }, timeoutMs);
  }

  /** Requests in flight finish first. */
  close(): void {
    this.isLost = true;
    this.#closeWhenIdle = this.#pending.size > 0;
    if (!this.#closeWhenIdle) this.transport.close();
  }

  receive(message: JsonObject): void {
    const { id, method } = message;
    if (method === undefined) return this.#pending.get(id)?.settle(answerOf(message));
    if (id !== undefined) {
      if (this.#answersInFlight === MAX_ANSWERS_IN_FLIGHT) return;
      this.#answersInFlight++;
      // Sluice declares no capability, so a ping is all that a server may ask of it.
      const answer =
        method === 'ping' ? { result: {} } : rpcError(RPC_CODE.methodNotFound, 'Method not found');
      void this.#post({ id, ...answer }, NOTIFY_TIMEOUT_MS)
        .catch(() => {})
        .then(() => this.#answersInFlight--);
    } else if (method === 'notifications/progress') {
      const { progressToken, ...progress } = objectOrEmpty(message.params);
      this.#pending.get(progressToken)?.progress(progress);
    } else {
      this.onNotification?.(method);
    }
  }

  lose(failure?: UpstreamFailure): void {
    this.isLost = true;
    if (!failure) return;
    // On a shared stream, nothing says whose answer was the one that broke it.
    const shared =
      this.#pending.size > 1
        ? new UpstreamFailure('unreachable', "The server's event stream ended.", true)
        : failure;
    for (const pending of this.#pending.values()) pending.settle(shared);
  }

  async #post(message: JsonObject, timeoutMs: number): Promise<void> {
    const { exchange, outcome } = this.transport.send(
      { jsonrpc: '2.0', ...message },
      this.versionHeader(),
    );
    const deadline = setTimeout(() => {
      exchange.abort(
        new UpstreamFailure('timeout', 'The server did not answer in time.', exchange.sent),
      );
    }, timeoutMs);
    await outcome.finally(() => clearTimeout(deadline));
  }

  #withMeta(params: JsonObject, progressToken: number | undefined): JsonObject {
    const isModern = this.protocol === MODERN_VERSION;
    if (!isModern && progressToken === undefined) return params;
    const _meta = {
      ...objectOrEmpty(params._meta),
      ...(isModern && MODERN_ENVELOPE),
      progressToken,
    };
    return { ...params, _meta };
  }

  #headersFor(
    method: string,
    params: JsonObject,
    paramHeaders?: Record<string, string>,
  ): Record<string, string> {
    if (this.protocol !== MODERN_VERSION) return this.versionHeader();
    const name = mirroredName(method, params);
    return {
      ...paramHeaders,
      ...this.versionHeader(),
      'mcp-method': method,
      ...(name !== undefined && { 'mcp-name': encodeHeaderValue(name) }),
    };
  }

  versionHeader(): Record<string, string> {
    return this.protocol ? { 'mcp-protocol-version': this.protocol } : {};
  }
}

function answerOf({ result, error }: JsonObject): Answer | UpstreamFailure {
  if (isObject(error) && typeof error.code === 'number' && typeof error.message === 'string') {
    return { error: error as RpcError };
  }
  if (isObject(result)) return { result };
  return new UpstreamFailure(
    'protocol',
    "The server's answer holds neither a result nor an error.",
    true,
  );
}
