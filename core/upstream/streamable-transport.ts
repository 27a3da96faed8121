import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { RPC_CODE } from '../protocol/messages.ts';
import { Exchange } from './exchange.ts';
import { type HttpReply, statusFailure, UpstreamFailure } from './failure.ts';
import { type Delivery, parseMessages, type Transport, type TransportOwner } from './transport.ts';

const FAREWELL_MS = 2_000;
/** Statuses at which a JSON-RPC error in the body is the answer, not a fault on the way. */
const ANSWERING_STATUSES = new Set([400, 404, 500]);
/** What a handler fails with, where a transport that turns a request away uses other codes. */
const HANDLER_CODES = new Set<Json | undefined>([RPC_CODE.invalidParams, RPC_CODE.internal]);

/** Streamable HTTP: each message is a POST, and a request's answer comes in its reply. */
export class StreamableTransport implements Transport {
  readonly name = 'http';
  readonly #owner: TransportOwner;
  #handshake: Exchange | undefined;
  #unasked: Exchange | undefined;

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
        this.#owner.receive(received);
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

    const outcome = exchange.reply.then((reply) => {
      const error = errorAnswering(message, reply);
      if (sessionId && forgetsSession(reply, error)) {
        this.#handshake = undefined;
        this.#owner.lose();
        throw statusFailure(reply);
      }
      if (reply.status >= 300 && !error) throw statusFailure(reply);
      if (reply.body) receive(reply.body);
      if (!answered) throw unanswered(reply);
    });
    return { exchange, outcome };
  }

  listen(headers: Record<string, string>): Promise<unknown> {
    const sessionId = this.#sessionId;
    this.#unasked = new Exchange(
      this.#owner.endpoint,
      {
        method: 'GET',
        headers: {
          ...headers,
          ...(sessionId && { 'mcp-session-id': sessionId }),
          accept: 'text/event-stream',
        },
      },
      ({ data }) => parseMessages(data).forEach((message) => this.#owner.receive(message)),
    );
    return this.#unasked.reply;
  }

  close(): void {
    this.#unasked?.abort();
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

  get #sessionId(): string | undefined {
    return this.#handshake?.headers['mcp-session-id']?.toString();
  }
}

/**
 * The specification says 404, but many servers that have restarted say 400. The request is then
 * sent again, so an error that may be the tool's own must never count.
 */
function forgetsSession({ status, body }: HttpReply, error: JsonObject | undefined): boolean {
  if (status === 404) return !error || /session/i.test(textOrNothing(error.message) ?? '');
  return (
    status === 400 &&
    !HANDLER_CODES.has(error?.code) &&
    /session.?id|(no|invalid|unknown) session|not initialized/i.test(body)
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
