import { type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import {
  type Answer,
  answerIn,
  META,
  MODERN_VERSION,
  NOTICE,
  SLUICE_INFO,
} from '../protocol/messages.ts';
import { encodeHeaderValue, mirroredName } from '../protocol/mirrored-headers.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { type NoticeListener, Pending, type PendingOwner, type RequestOptions } from './pending.ts';
import { ServerRequests } from './server-requests.ts';
import { SseTransport } from './sse-transport.ts';
import { StreamableTransport } from './streamable-transport.ts';
import type { Transport, TransportName, TransportOwner } from './transport.ts';

const NOTIFY_TIMEOUT_MS = 10_000;
/** What a server says about one call. All else that it announces is about itself. */
const ABOUT_A_CALL = new Set<string>([NOTICE.log, NOTICE.elicitationComplete]);

/** JSON-RPC with one server for one agent. It changes nothing in a message, and never resends. */
export class Session implements TransportOwner, PendingOwner {
  endpoint: Endpoint;
  /** Unset until the handshake has agreed on one. */
  protocol: string | undefined;
  /** What a legacy server declared in the handshake. */
  serverCapabilities: JsonObject = {};
  /** Whether a new session is needed for the next request. */
  isLost = false;
  /** Told of each notification that belongs to no request. */
  readonly listeners = new Set<NoticeListener>();

  readonly serverRequests = new ServerRequests((answer) => this.#post(answer, NOTIFY_TIMEOUT_MS));
  readonly transport: Transport;
  readonly #pending = new Map<Json | undefined, Pending>();
  #lastId = 0;
  #closeWhenIdle = false;

  constructor(endpoint: Endpoint, transport: TransportName, protocol?: string) {
    this.endpoint = endpoint;
    this.protocol = protocol;
    this.transport = transport === 'sse' ? new SseTransport(this) : new StreamableTransport(this);
  }

  get isModern(): boolean {
    return this.protocol === MODERN_VERSION;
  }

  /** Rejects only with an `UpstreamFailure`. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<Answer> {
    if (options.signal?.aborted)
      return Promise.reject(new UpstreamFailure('cancelled', 'The call was cancelled.', false));

    const id = ++this.#lastId;
    const delivery = this.transport.send(
      { jsonrpc: '2.0', id, method, params: this.#withMeta(id, params, options) },
      this.#headersFor(method, params, options.paramHeaders),
    );
    const pending = new Pending(this, id, delivery, options);
    this.#pending.set(id, pending);
    return pending.answer;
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

  gaveUp(requestId: number, reason: string): void {
    if (this.protocol && !this.isModern)
      this.notify(NOTICE.cancelled, { requestId, reason }).catch(() => {});
  }

  settled(id: number): void {
    this.#pending.delete(id);
    if (this.#closeWhenIdle) this.close();
  }

  receive(message: JsonObject, origin?: Json): void {
    const { id, method } = message;
    if (method === undefined) return this.#pending.get(id)?.settle(answerOf(message));
    if (id !== undefined)
      return this.serverRequests.take(
        id,
        message,
        this.isModern ? undefined : this.#requestBehind(origin),
      );
    if (typeof method !== 'string') return;

    const params = objectOrEmpty(message.params);
    if (method === NOTICE.progress) {
      const { progressToken, ...progress } = params;
      return this.#pending.get(progressToken)?.progress(progress);
    }
    if (method === NOTICE.cancelled) return this.serverRequests.withdraw(params.requestId);

    const isAboutCall = ABOUT_A_CALL.has(method);
    const request = isAboutCall ? this.#requestBehind(origin) : this.#pending.get(origin);
    request?.options.onNotice?.(method, params);
    if (!isAboutCall || !request) for (const listener of this.listeners) listener(method, params);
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

  versionHeader(): Record<string, string> {
    return this.protocol ? { 'mcp-protocol-version': this.protocol } : {};
  }

  /**
   * Legacy questions and logs do not name their call. The stream that they came on does, unless it
   * is shared. All calls here are one agent's, so then the oldest that is not being asked takes them.
   */
  #requestBehind(origin: Json | undefined): Pending | undefined {
    if (origin !== undefined) return this.#pending.get(origin);
    const attended = () => this.#pending.values().filter(({ options }) => options.onNotice);
    return attended().find(({ isAsking }) => !isAsking) ?? attended().next().value;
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

  #withMeta(id: number, params: JsonObject, options: RequestOptions): JsonObject {
    const progressToken = options.onProgress && id;
    if (!this.isModern && progressToken === undefined) return params;
    const envelope = this.isModern && {
      [META.protocolVersion]: MODERN_VERSION,
      [META.clientCapabilities]: options.capabilities ?? {},
      [META.clientInfo]: SLUICE_INFO,
      [META.logLevel]: options.logLevel,
    };
    return { ...params, _meta: { ...objectOrEmpty(params._meta), ...envelope, progressToken } };
  }

  #headersFor(
    method: string,
    params: JsonObject,
    paramHeaders?: Record<string, string>,
  ): Record<string, string> {
    if (!this.isModern) return this.versionHeader();
    const name = mirroredName(method, params);
    return {
      ...paramHeaders,
      ...this.versionHeader(),
      'mcp-method': method,
      ...(name !== undefined && { 'mcp-name': encodeHeaderValue(name) }),
    };
  }
}

function answerOf(message: JsonObject): Answer | UpstreamFailure {
  return (
    answerIn(message) ??
    new UpstreamFailure(
      'protocol',
      "The server's answer holds neither a result nor an error.",
      true,
    )
  );
}
