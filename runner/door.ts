// The bridge as a Streamable HTTP server, in the era that its server speaks. A session is only a
// scope for its caller's request ids.
import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Json, type JsonObject, objectOrEmpty } from '../core/json/value.ts';
import {
  type Bridge,
  type Caller,
  isCall,
  MAX_MESSAGE_BYTES,
  messagesIn,
  METHOD_NOT_FOUND,
} from './bridge.ts';
import type { Greeting } from './handshake.ts';
import { ALIVE_PATH, IDLE_PATH } from './protocol.ts';
import { Rest } from './rest.ts';
import { bearerCheck } from './token.ts';

const MAX_UNSENT_NOTICE_BYTES = 1024 * 1024;
const EVENT_START = 'event: message\ndata: ';
const EVENT_END = '\n\n';
/** These hold for the whole process, so one caller would see or change another's. */
const PROCESS_WIDE = /^(initialize$|tasks\/|subscriptions\/|resources\/(un)?subscribe$)/;

/** @returns what serves one HTTP connection */
export function openDoor(
  bridge: Bridge,
  greeting: Greeting,
  token: string,
): (connection: Duplex) => void {
  const isSluice = bearerCheck(token);
  const cancellers = new Map<string, () => void>();
  const rest = new Rest();
  const capabilities = offeredOf(objectOrEmpty(greeting.result.capabilities));
  const hasSessions = greeting.method === 'initialize';

  function handle(message: JsonObject, session: string, response: ServerResponse): void {
    const { id, method } = message;
    const keyOf = (requestId: Json | undefined) => `${session} ${JSON.stringify(requestId)}`;
    if (method === greeting.method) {
      if (hasSessions) response.setHeader('mcp-session-id', randomUUID());
      return reply(response, { jsonrpc: '2.0', id, result: { ...greeting.result, capabilities } });
    }
    if (hasSessions && !session) return refuse(response, 400);
    if (id === undefined || typeof method !== 'string') {
      if (method === undefined) bridge.reply(session, message);
      if (method === 'notifications/cancelled' && session)
        cancellers.get(keyOf(objectOrEmpty(message.params).requestId))?.();
      return void response.writeHead(202).end();
    }
    if (method === 'logging/setLevel') return reply(response, { jsonrpc: '2.0', id, result: {} });
    if (PROCESS_WIDE.test(method))
      return reply(response, { jsonrpc: '2.0', id, error: METHOD_NOT_FOUND });
    if (bridge.isBackedUp) return refuse(response, 503);

    const key = keyOf(id);
    if (isCall(message)) rest.countCall(response);
    const cancel = bridge.request(message, callerAt(response, session));
    cancellers.set(key, () => {
      cancel();
      if (!response.headersSent) response.writeHead(202);
      response.end();
    });
    response.on('close', () => {
      cancellers.delete(key);
      cancel();
    });
  }

  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const { method, url, headers } = request;
    if (!isSluice(headers.authorization)) return refuse(response, 401);
    if (url === ALIVE_PATH) return rest.watch(response);
    if (url?.startsWith(IDLE_PATH))
      return rest.retireAfter(Number(url.slice(IDLE_PATH.length)), response);
    if (method !== 'POST') return refuse(response, method === 'DELETE' ? 204 : 405);
    if (headers['content-length'] === undefined) return refuse(response, 411);
    if (Number(headers['content-length']) > MAX_MESSAGE_BYTES) return refuse(response, 413);
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      const [message, another] = messagesIn(Buffer.concat(chunks.splice(0)).toString());
      if (!message || another) refuse(response, 400);
      else handle(message, String(headers['mcp-session-id'] ?? ''), response);
    });
  });
  return (connection) => server.emit('connection', connection);
}

function offeredOf({ tasks: _, ...capabilities }: JsonObject): JsonObject {
  const { subscribe: __, ...resources } = objectOrEmpty(capabilities.resources);
  return capabilities.resources ? { ...capabilities, resources } : capabilities;
}

/** Answers with plain JSON, unless another message comes first. */
function callerAt(response: ServerResponse, session: string): Caller {
  const event = (message: JsonObject) => EVENT_START + JSON.stringify(message) + EVENT_END;
  return {
    session,
    hear(message) {
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (message.id !== undefined || response.writableLength < MAX_UNSENT_NOTICE_BYTES)
        response.write(event(message));
    },
    answer(answer) {
      if (response.headersSent) response.end(event(answer));
      else reply(response, answer);
    },
    answerAsText(parts) {
      const isStream = response.headersSent;
      const length = parts.reduce((bytes, part) => bytes + part.length, 0);
      if (isStream) response.write(EVENT_START);
      else
        response.writeHead(200, { 'content-type': 'application/json', 'content-length': length });
      for (const part of parts) response.write(part);
      response.end(isStream ? EVENT_END : undefined);
    },
    answerTooLarge(bytes) {
      if (response.headersSent) return void response.end();
      // The length alone tells Sluice to refuse the result as too large.
      response.writeHead(200, { 'content-length': bytes, connection: 'close' }).end();
    },
  };
}

function reply(response: ServerResponse, message: JsonObject): void {
  response.setHeader('content-type', 'application/json').end(JSON.stringify(message));
}

function refuse(response: ServerResponse, status: number): void {
  response.writeHead(status).end();
}
