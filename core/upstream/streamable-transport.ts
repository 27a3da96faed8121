import { andThen, type Eventually } from '../eventually.ts';
import { isObject, type JsonObject } from '../json/value.ts';
import { Exchange } from './exchange.ts';
import {
  type HttpReply,
  statusFailure,
  unknownSessionFailure,
  UpstreamFailure,
} from './failure.ts';
import { judgeSession, type SessionVerdict } from './lost-session.ts';
import { resumeStream } from './resume.ts';
import {
  type Delivery,
  readMessages,
  type SessionStream,
  type Transport,
  type TransportOwner,
} from './transport.ts';

const FAREWELL_MS = 2_000;
const PING_MS = 5_000;
/** Some servers send their stream's headers only with its first event. */
const OPENING_MS = 250;
const REOPEN_MS = 30_000;
/** The process that holds a shared session's stream may stop at any moment. */
export const TAKE_OVER_MS = 2_000;
/** Statuses at which a JSON-RPC error in the body is the answer, not a fault on the way. */
const ANSWERING_STATUSES = new Set([400, 404, 500]);

/** Streamable HTTP: each message is a POST, and a request's answer comes in its reply. */
export class StreamableTransport implements Transport {
  readonly name = 'http';
  sessionId: string | undefined;
  readonly #owner: TransportOwner;
  #unasked: (SessionStream & { exchange: Exchange; openedAt: number }) | undefined;

  constructor(owner: TransportOwner) {
    this.#owner = owner;
  }

  async open(): Promise<void> {}

  send(message: JsonObject, headers: Record<string, string>): Delivery {
    const isHandshake = message.method === 'initialize';
    let answered = message.method === undefined || message.id === undefined;
    const receive = (text: string) => {
      if (isHandshake) this.sessionId = exchange.headers['mcp-session-id']?.toString();
      return readMessages(text, (received) => {
        // An error that names no request can only be about the one in this POST.
        if (received.error && (received.id ?? null) === null) received.id = message.id;
        answered ||= received.id === message.id && received.method === undefined;
        this.#owner.receive(received, message.id);
      });
    };
    const exchange = this.#post(message, headers, receive);

    const readBody = (reply: HttpReply) => {
      if (reply.status >= 300) return this.#readRefusal(message, reply);
      return andThen(reply.body ? receive(reply.body) : undefined, () => {
        if (!answered) throw unanswered(reply);
      });
    };
    const readReply = (reply: HttpReply) =>
      reply.status < 400 || !this.sessionId
        ? readBody(reply)
        : this.#checkSession(reply).then((verdict) => {
            if (verdict === 'unknown') throw unknownSessionFailure(reply);
            return readBody(reply);
          });
    const resume = async (failure: UpstreamFailure) => {
      const wasCutOff = failure.kind === 'unreachable' || failure.kind === 'protocol';
      const isModern = 'mcp-method' in headers;
      const isAwaited = !answered && !delivery.isSettled;
      if (!isAwaited || !wasCutOff || isModern || !exchange.lastEventId) throw failure;
      delivery.resumption = new AbortController();
      const reopen = (lastEventId: string) => this.#get(receive, lastEventId);
      await resumeStream(exchange, reopen, delivery.resumption.signal);
      if (!answered) throw failure;
    };
    const delivery: Delivery = { exchange, outcome: exchange.reply.then(readReply).catch(resume) };
    return delivery;
  }

  listen(): SessionStream {
    const last = this.#unasked;
    // A server that has no such stream is not asked for it again at every call.
    const pauseMs = last?.isTaken ? TAKE_OVER_MS : REOPEN_MS;
    const wasJustRefused =
      last && !last.exchange.isEventStream && performance.now() - last.openedAt < pauseMs;
    if (last && (!last.exchange.ended || wasJustRefused)) return last;

    const exchange = this.#get((text) =>
      readMessages(text, (message) => this.#owner.receive(message)),
    );
    const ended = exchange.reply.then(async (reply) => {
      stream.isTaken = reply.status === 409;
      // To a GET, 404 may only mean that the server has no route for it.
      const isDoubtful = this.sessionId && (reply.status === 400 || reply.status === 404);
      const probe = isDoubtful && (await this.#ping());
      if (probe && probe.status >= 400) await this.#checkSession(probe);
      return reply;
    });
    const opened = new Promise<void>((resolve) => {
      exchange.onEventStream = resolve;
      ended.finally(resolve).catch(() => {});
      setTimeout(resolve, OPENING_MS).unref();
    });
    const stream: SessionStream = { opened, ended };
    this.#unasked = Object.assign(stream, { exchange, openedAt: performance.now() });
    return stream;
  }

  close(endsAtServer: boolean): void {
    this.#unasked?.exchange.abort();
    if (!endsAtServer || !this.sessionId) return;
    const farewell = new Exchange(this.#owner.endpoint, {
      method: 'DELETE',
      headers: { 'mcp-session-id': this.sessionId },
    });
    // A server that misses this only keeps the session until its own time-out.
    farewell.reply.catch(() => {});
    farewell.abortAfter(FAREWELL_MS);
  }

  /** A JSON-RPC error that names the request is its answer. Anything else is a fault on the way. */
  async #readRefusal(request: JsonObject, reply: HttpReply): Promise<void> {
    let answer: JsonObject | undefined;
    if (ANSWERING_STATUSES.has(reply.status) && request.method !== 'initialize') {
      await readMessages(reply.body, (message) => {
        const isError = isObject(message.error) && message.method === undefined;
        if (isError && message.id === request.id) answer ??= message;
      });
    }
    if (!answer) throw statusFailure(reply);
    this.#owner.receive(answer, request.id);
  }

  async #checkSession(refusal: HttpReply): Promise<SessionVerdict> {
    const verdict = await judgeSession(refusal, () => this.#ping());
    if (verdict) this.#owner.lose();
    return verdict;
  }

  #ping(): Promise<HttpReply | undefined> {
    const ping = { jsonrpc: '2.0', id: this.#owner.nextId(), method: 'ping' };
    const exchange = this.#post(ping, this.#owner.versionHeader(), () => {});
    exchange.abortAfter(PING_MS);
    return exchange.reply.catch(() => undefined);
  }

  #post(
    message: JsonObject,
    headers: Record<string, string>,
    receive: (text: string) => Eventually<void>,
  ): Exchange {
    return new Exchange(
      this.#owner.endpoint,
      {
        method: 'POST',
        headers: {
          ...headers,
          ...(this.sessionId && { 'mcp-session-id': this.sessionId }),
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
        },
        body: JSON.stringify(message),
      },
      ({ data }) => receive(data),
    );
  }

  #get(receive: (text: string) => Eventually<void>, lastEventId?: string): Exchange {
    const headers = {
      ...this.#owner.versionHeader(),
      ...(this.sessionId && { 'mcp-session-id': this.sessionId }),
      ...(lastEventId && { 'last-event-id': lastEventId }),
      accept: 'text/event-stream',
    };
    return new Exchange(this.#owner.endpoint, { method: 'GET', headers }, ({ data }) =>
      receive(data),
    );
  }
}

function unanswered({ headers }: HttpReply): UpstreamFailure {
  const isPage = String(headers['content-type']).includes('html');
  const what = isPage ? 'a web page, not with MCP' : 'something that is not a JSON-RPC answer';
  return new UpstreamFailure('protocol', `The server replied with ${what}.`, true);
}
