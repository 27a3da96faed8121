// The bridge as a Streamable HTTP server. A session is only a scope for its caller's request ids.
import { randomUUID } from 'node:crypto';
import { createServer, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { type Json, type JsonObject, objectOrEmpty } from '../core/json/value.ts';
import {
  type Bridge,
  type Caller,
  MAX_MESSAGE_BYTES,
  messagesIn,
  METHOD_NOT_FOUND,
  progressTokenOf,
} from './bridge.ts';
import { bearerCheck } from './token.ts';

const MAX_UNSENT_PROGRESS_BYTES = 1024 * 1024;

/** @returns what serves one HTTP connection */
export function openDoor(
  bridge: Bridge,
  greeting: JsonObject,
  token: string,
): (connection: Duplex) => void {
  const isSluice = bearerCheck(token);
  const cancellers = new Map<string, () => void>();
  // Tasks are listed for the whole process, so one caller would see another's.
  const { tasks: _, ...capabilities } = objectOrEmpty(greeting.capabilities);

  function handle(message: JsonObject, session: string, response: ServerResponse): void {
    const { id, method } = message;
    const keyOf = (requestId: Json | undefined) => `${session} ${JSON.stringify(requestId)}`;
    if (method === 'initialize') {
      response.setHeader('mcp-session-id', randomUUID());
      return reply(response, { jsonrpc: '2.0', id, result: { ...greeting, capabilities } });
    }
    if (!session) return refuse(response, 400);
    if (id === undefined || typeof method !== 'string') {
      if (method === 'notifications/cancelled')
        cancellers.get(keyOf(objectOrEmpty(message.params).requestId))?.();
      return void response.writeHead(202).end();
    }
    if (method.startsWith('tasks/'))
      return reply(response, { jsonrpc: '2.0', id, error: METHOD_NOT_FOUND });
    if (bridge.isBackedUp) return refuse(response, 503);

    const key = keyOf(id);
    const cancel = bridge.request(message, callerAt(response, message));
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
    const { method, headers } = request;
    if (!isSluice(headers.authorization)) return refuse(response, 401);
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

/** Answers with plain JSON, unless progress comes first. */
function callerAt(response: ServerResponse, request: JsonObject): Caller {
  const event = (message: JsonObject) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;
  return {
    progress(notification) {
      if (progressTokenOf(request) === undefined) return;
      if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
      if (response.writableLength < MAX_UNSENT_PROGRESS_BYTES) response.write(event(notification));
    },
    answer(answer) {
      if (response.headersSent) response.end(event(answer));
      else reply(response, answer);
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
