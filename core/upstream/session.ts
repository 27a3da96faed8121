import { InFlight } from '../in-flight.ts';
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
import { isQuestion } from '../protocol/questions.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import type { Peers } from './peers.ts';
import { type NoticeListener, Pending, type PendingOwner, type RequestOptions } from './pending.ts';
import { ServerRequests } from './server-requests.ts';
import { SseTransport } from './sse-transport.ts';
import { StreamableTransport } from './streamable-transport.ts';
import type { Transport, TransportName, TransportOwner } from './transport.ts';

const NOTIFY_TIMEOUT_MS = 10_000;
/** The processes that share a session count their requests in steps of this, each from its own start. */
const SHARED_ID_STEP = 1_024;
/** What a server says about one call. All else that it announces is about itself. */
const ABOUT_A_CALL = new Set<string>([NOTICE.log, NOTICE.elicitationComplete]);

/** A modern session lasts one request, and requests in flight must still differ in their ids. */
let lastModernId = 0;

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
  /** Set if other processes may hold this session too. */
  peers: Peers | undefined;

  readonly serverRequests = new ServerRequests((answer) => this.#post(answer, NOTIFY_TIMEOUT_MS));
  readonly transport: Transport;
  readonly #pending = new InFlight<Json | undefined, Pending>();
  #lastId = 0;
  #idStep = 1;
  #endsAtServer = true;
  #closeWhenIdle = false;

  constructor(endpoint: Endpoint, transport: TransportName, protocol?: string) {
    this.endpoint = endpoint;
    this.protocol = protocol;
    this.transport = transport === 'sse' ? new SseTransport(this) : new StreamableTransport(this);
  }

  get isModern(): boolean {
    return this.protocol === MODERN_VERSION;
  }

  /** From now on, to close it ends nothing at the server. `holder` is this process's own number. */
  share(peers: Peers, holder: number): void {
    this.peers = peers.on('message', (message) => this.#receiveFromPeer(message));
    this.#lastId = holder % SHARED_ID_STEP;
    this.#idStep = SHARED_ID_STEP;
    this.#endsAtServer = false;
  }

  nextId(): number {
    return this.isModern ? ++lastModernId : (this.#lastId += this.#idStep);
  }

  /** Rejects only with an `UpstreamFailure`. */
  request(method: string, params: JsonObject, options: RequestOptions): Promise<Answer> {
    if (options.signal?.aborted)
      return Promise.reject(new UpstreamFailure('cancelled', 'The call was cancelled.', false));

    const id = this.nextId();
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

  /** Resolves once what a legacy server says on the session's own stream can reach this process. */
  async streamOpened(): Promise<void> {
    const stream = this.transport.listen();
    await stream.opened;
    if (stream.isTaken) await this.peers?.met;
  }

  /** Requests in flight finish first. */
  close(endsAtServer = this.#endsAtServer): void {
    this.isLost = true;
    this.#endsAtServer = endsAtServer;
    this.#closeWhenIdle = this.#pending.size > 0;
    if (this.#closeWhenIdle) return;
    this.peers?.leave();
    this.transport.close(endsAtServer);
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
    const { id, method, params } = message;
    if (method === undefined || id === undefined) {
      if (!this.#deliver(message, origin)) this.peers?.pass(message);
      return;
    }
    const during = this.isModern ? undefined : this.#requestBehind(origin);
    const take = () => this.serverRequests.take(id, message, during);
    const mayBePeers = origin === undefined && !during && isQuestion({ method, params });
    if (mayBePeers && this.peers) this.peers.offer(message, take);
    else take();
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

  #receiveFromPeer(message: JsonObject): void {
    const { id, method } = message;
    if (method === undefined || id === undefined) return void this.#deliver(message);
    const during = this.#requestBehind(undefined);
    if (!during) return;
    this.peers?.claim(id);
    this.serverRequests.take(id, message, during);
  }

  /**
   * For an answer or a notification.
   * @returns whether it was for this process alone
   */
  #deliver(message: JsonObject, origin?: Json): boolean {
    const { id, method } = message;
    const isOnOwnStream = origin !== undefined;
    if (method === undefined) {
      const request = this.#pending.get(id);
      request?.settle(answerOf(message));
      return isOnOwnStream || !!request;
    }
    if (typeof method !== 'string') return true;

    const params = objectOrEmpty(message.params);
    if (method === NOTICE.progress) {
      const { progressToken, ...progress } = params;
      const request = this.#pending.get(progressToken);
      request?.progress(progress);
      return isOnOwnStream || !!request;
    }
    if (method === NOTICE.cancelled) {
      this.serverRequests.withdraw(params.requestId);
      return isOnOwnStream;
    }

    const isAboutCall = ABOUT_A_CALL.has(method);
    const request = isAboutCall ? this.#requestBehind(origin) : this.#pending.get(origin);
    request?.options.onNotice?.(method, params);
    if (isAboutCall && request) return true;
    for (const listener of this.listeners) listener(method, params);
    return false;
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
    exchange.abortAfter(
      timeoutMs,
      () => new UpstreamFailure('timeout', 'The server did not answer in time.', exchange.sent),
    );
    await outcome;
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
