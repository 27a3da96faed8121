import type { IncomingMessage } from 'node:http';
import type { Middleware } from 'koa';
import type { Json } from '../../core/json/value.ts';
import { Problem } from '../../core/problem.ts';
import { type RequestId, RPC_CODE, type RpcError } from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import { readJsonBody } from '../body.ts';
import { callerOf, turnAway } from '../caller.ts';
import { readMessage } from './message.ts';
import { Methods, type Reply, type Visit } from './methods.ts';
import { Responder } from './responder.ts';

const DOOR_PATH = /^\/(?:mcp|internal\/mcp-proxy\/([^/]+))\/?$/;
const MAX_BATCH = 100;

/** `/mcp` and the bridge, as Streamable HTTP in both protocol eras. */
export function mcpDoors(services: Services): Middleware {
  const methods = new Methods(services);

  return async (ctx, next) => {
    const door = DOOR_PATH.exec(ctx.path);
    if (!door) return next() as Promise<void>;

    ctx.respond = false;
    const responder = new Responder(ctx.req, ctx.res);
    const agent = callerOf(ctx.req, services);
    if (!agent) {
      responder.headers['www-authenticate'] = turnAway(ctx.req, services);
      return responder.end(401, invalidJson("Send an agent's key as Authorization: Bearer <key>"));
    }
    // A session holds nothing here, so there is nothing to end.
    if (ctx.method === 'DELETE') return responder.end(200);
    if (ctx.method !== 'POST') {
      responder.headers.allow = 'POST, DELETE';
      return responder.end(405, invalidJson('Send MCP messages with POST'));
    }

    const sessionId = ctx.req.headers['mcp-session-id']?.toString();
    try {
      const reply = await answerPost(
        methods,
        { agent, bridge: door[1], sessionId, responder },
        ctx.req,
      );
      responder.end(reply?.status ?? 202, reply?.json);
    } catch (error) {
      if (error instanceof Problem) {
        const code = error.code === 'invalid_json' ? RPC_CODE.parse : RPC_CODE.invalidRequest;
        return responder.end(error.status, errorJson(null, { code, message: error.message }));
      }
      services.log.error({ err: error }, 'An MCP request failed');
      responder.end(500, errorJson(null, { code: RPC_CODE.internal, message: 'Internal error' }));
    }
  };
}

async function answerPost(
  methods: Methods,
  visit: Visit,
  request: IncomingMessage,
): Promise<Reply | undefined> {
  const answerOne = (message: Json): Promise<Reply> | Reply | undefined => {
    const inbound = readMessage(message, request.headers);
    if (inbound.kind === 'request') return methods.answer(visit, inbound);
    if (inbound.kind === 'invalid')
      return { status: 400, json: errorJson(inbound.id, inbound.error) };
    if (inbound.kind === 'notification') methods.notice(visit, inbound.method, inbound.params);
    return undefined;
  };

  const body = await readJsonBody(request);
  if (!Array.isArray(body)) return answerOne(body);

  const version = request.headers['mcp-protocol-version'] ?? '2025-03-26';
  if (version !== '2025-03-26') throw Problem.invalid('Only protocol 2025-03-26 has batches.');
  if (body.length === 0 || body.length > MAX_BATCH)
    throw Problem.invalid(`A batch holds 1 to ${MAX_BATCH} messages.`);
  const replies = (await Promise.all(body.map(async (message) => answerOne(message)))).flatMap(
    (reply) => reply?.json ?? [],
  );
  return replies.length > 0 ? { status: 200, json: `[${replies.join(',')}]` } : undefined;
}

function errorJson(id: RequestId | null, error: RpcError): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

function invalidJson(message: string): string {
  return errorJson(null, { code: RPC_CODE.invalidRequest, message });
}
