import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { RPC_CODE } from '../protocol/messages.ts';
import { Exchange } from './exchange.ts';
import { type HttpReply, statusFailure, UpstreamFailure } from './failure.ts';
import { resumeStream } from './resume.ts';
import {
  type Delivery,
  parseMessages,
  type SessionStream,
  type Transport,
  type TransportOwner,
} from './transport.ts';

const FAREWELL_MS = 2_000;
/** Some servers send their stream's headers only with its first event. */
const OPENING_MS = 250;
const REOPEN_MS = 30_000;
/** Statuses at which a JSON-RPC error in the body is the answer, not a fault on the way. */
const ANSWERING_STATUSES = new Set([400, 404, 500]);
/** What a handler fails with, where a transport that turns a request away uses other codes. */
const HANDLER_CODES = new Set<Json | undefined>([RPC_CODE.invalidParams, RPC_CODE.internal]);
const FORGETTING_STATUSES = new Set([400, 401, 410]);
const LOST_SESSION =
  /session.?id|(no|invalid|unknown) session|session (was |has |is )?(not found|expired|terminated)|not initialized/i;

/** Streamable HTTP: each message is a POST, and a request's answer comes in its reply. */
export class StreamableTransport implements Transport {
  readonly name = 'http';
  readonly #owner: TransportOwner;
  #handshake: Exchange | undefined;
  #unasked: (SessionStream & { exchange: Exchange; openedAt: number }) | undefined;

  constructor(owner: TransportOwner) {
    this.#owner = owner;
  }

  async open(): Promise<void> {}

  send(message: JsonObject, headers: Record<string, string>): Delivery {
    const sessionId = this.#sessionId;
    let answered = message.method === undefined || message.id === undefined;
    const receive = (text: string) => {
      for (const received of parseMessages(text)) {
        // An error that names no request can only be about the one in this POST.
        if (received.error && (received.id ?? null) === null) received.id = message.id;
        answered ||= received.id === message.id && received.method === undefined;
        this.#owner.receive(received, message.id);
      }
    };
    const exchange = new Exchange(
      this.#owner.endpoint,
      {
        method: 'POST',
        headers: {
          ...headers,
          ...(sessionId && { 'mcp-session-id': sessionId }),
          accept: 'application/json, text/event-stream',
          'content-type': 'application/json',
        },
        body: JSON.stringify(message),
      },
      (event) => receive(event.data),
    );
    if (message.method === 'initialize') this.#handshake = exchange;

    const readReply = (reply: HttpReply) => {
      const error = errorAnswering(message, reply);
      if (sessionId && forgetsSession(reply, error)) {
        this.#handshake = undefined;
        this.#owner.lose();
        throw statusFailure(reply);
      }
      if (reply.status >= 300 && !error) throw statusFailure(reply);
      if (reply.body) receive(reply.body);
      if (!answered) throw unanswered(reply);
    };
    const resume = async (failure: UpstreamFailure) => {
      const wasCutOff = failure.kind === 'unreachable' || failure.kind === 'protocol';
      const isModern = 'mcp-method' in headers;
      if (answered || !wasCutOff || isModern || !exchange.lastEventId) throw failure;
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
    const wasJustRefused =
      last && !last.exchange.isEventStream && performance.now() - last.openedAt < REOPEN_MS;
    if (last && (!last.exchange.ended || wasJustRefused)) return last;

    const exchange = this.#get((text) => {
      for (const message of parseMessages(text)) this.#owner.receive(message);
    });
    const ended = exchange.reply.then((reply) => {
      // To a first GET, 404 may only mean that the server has no route for it.
      const isForgotten = last?.exchange.isEventStream && forgetsSession(reply, undefined);
      if (isForgotten) this.#owner.lose();
      return reply;
    });
    const opened = new Promise<void>((resolve) => {
      exchange.onEventStream = resolve;
      ended.finally(resolve).catch(() => {});
      setTimeout(resolve, OPENING_MS).unref();
    });
    this.#unasked = { exchange, opened, ended, openedAt: performance.now() };
    return this.#unasked;
  }

  close(): void {
    this.#unasked?.exchange.abort();
    const sessionId = this.#sessionId;
    if (!sessionId) return;
    const farewell = new Exchange(this.#owner.endpoint, {
      method: 'DELETE',
      headers: { 'mcp-session-id': sessionId },
    });
    // A server that misses this only keeps the session until its own time-out.
    farewell.reply.catch(() => {});
    setTimeout(() => farewell.abort(), FAREWELL_MS).unref();
  }

  #get(receive: (text: string) => void, lastEventId?: string): Exchange {
    const sessionId = this.#sessionId;
    const headers = {
      ...this.#owner.versionHeader(),
      ...(sessionId && { 'mcp-session-id': sessionId }),
      ...(lastEventId && { 'last-event-id': lastEventId }),
      accept: 'text/event-stream',
    };
    return new Exchange(this.#owner.endpoint, { method: 'GET', headers }, ({ data }) =>
      receive(data),
    );
  }

  get #sessionId(): string | undefined {
    return this.#handshake?.headers['mcp-session-id']?.toString();
  }
}

/**
 * The specification says 404, but many servers that have restarted say otherwise. The request is then
 * sent again, so an error that may be the tool's own must never count.
 */
function forgetsSession({ status, body }: HttpReply, error: JsonObject | undefined): boolean {
  if (status === 404) return !error || /session/i.test(textOrNothing(error.message) ?? '');
  return (
    FORGETTING_STATUSES.has(status) && !HANDLER_CODES.has(error?.code) && LOST_SESSION.test(body)
  );
}

function errorAnswering(request: JsonObject, reply: HttpReply): JsonObject | undefined {
  if (!ANSWERING_STATUSES.has(reply.status) || request.method === 'initialize') return undefined;
  const [message] = parseMessages(reply.body);
  return isObject(message?.error) && message.id === request.id ? message.error : undefined;
}

function unanswered({ headers }: HttpReply): UpstreamFailure {
  const isPage = String(headers['content-type']).includes('html');
  const what = isPage ? 'a web page, not with MCP' : 'something that is not a JSON-RPC answer';
  return new UpstreamFailure('protocol', `The server replied with ${what}.`, true);
}
