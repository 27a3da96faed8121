import type { Middleware } from 'koa';
import type { Json } from '../../core/json/value.ts';
import { piecesOf } from '../../core/json/write-in-slices.ts';
import { Problem } from '../../core/problem.ts';
import {
  MODERN_VERSION,
  type RequestId,
  RPC_CODE,
  type RpcError,
} from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import { readJsonBody } from '../body.ts';
import { callerOf, turnAway, UNKNOWN_CALLER } from '../caller.ts';
import { Backlog } from './backlog.ts';
import { readMessage } from './message.ts';
import { Methods, type Reply } from './methods.ts';
import { Responder } from './responder.ts';
import type { Visit } from './visit.ts';

const DOOR_PATH = /^\/(?:mcp|internal\/mcp-proxy\/([^/]+))\/?$/;
const MAX_BATCH = 100;

/** `/mcp` and the bridge, as Streamable HTTP in both protocol eras. */
export function mcpDoors(services: Services): Middleware {
  const methods = new Methods(services);
  const backlog = new Backlog();

  return async (ctx, next) => {
    const door = DOOR_PATH.exec(ctx.path);
    if (!door) return next() as Promise<void>;

    ctx.respond = false;
    const responder = new Responder(ctx.req, ctx.res);
    const agent = callerOf(ctx.req, services);
    if (!agent) {
      responder.headers['www-authenticate'] = turnAway(ctx.req, services);
      return responder.end(401, invalidJson(UNKNOWN_CALLER));
    }

    const [, bridge] = door;
    const token = ctx.req.headers['mcp-session-id']?.toString();
    const hasSession = !!token && ctx.req.headers['mcp-protocol-version'] !== MODERN_VERSION;
    const session = hasSession ? services.agentSessions.open({ agent, bridge }, token) : undefined;
    if (hasSession && !session)
      return responder.end(404, invalidJson('Session not found: initialize again'));

    try {
      const room = backlog.roomFor(agent.uid);
      if (room) await room;
      const visit = { agent, bridge, session, request: ctx.req, responder };
      const reply = await (ctx.method === 'POST'
        ? answerPost(methods, visit)
        : answerOther(services, methods, visit));
      responder.end(reply?.status ?? 202, reply?.json);
      backlog.track(agent.uid, ctx.res);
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

async function answerOther(
  { agentSessions }: Services,
  methods: Methods,
  visit: Visit,
): Promise<Partial<Reply>> {
  const { request, responder, session } = visit;
  if (request.method === 'DELETE') {
    if (session) await agentSessions.note(session, { ended: true });
    return { status: 200 };
  }
  if (request.method === 'GET' && session && responder.mayStream) {
    await methods.stream(visit);
    return { status: 200 };
  }
  responder.headers.allow = session ? 'GET, POST, DELETE' : 'POST, DELETE';
  return { status: 405, json: invalidJson('Send MCP messages with POST') };
}

async function answerPost(methods: Methods, visit: Visit): Promise<Reply | undefined> {
  const { request } = visit;
  const answerOne = (message: Json): Promise<Reply | undefined> | Reply => {
    const inbound = readMessage(message, request.headers);
    if (inbound.kind === 'request') return methods.answer(visit, inbound);
    if (inbound.kind === 'invalid')
      return { status: 400, json: errorJson(inbound.id, inbound.error) };
    return methods.take(visit, inbound);
  };

  const body = await readJsonBody(request);
  if (!Array.isArray(body)) return answerOne(body);

  const version = request.headers['mcp-protocol-version'] ?? '2025-03-26';
  if (version !== '2025-03-26') throw Problem.invalid('Only protocol 2025-03-26 has batches.');
  if (body.length === 0 || body.length > MAX_BATCH)
    throw Problem.invalid(`A batch holds 1 to ${MAX_BATCH} messages.`);
  const replies = (await Promise.all(body.map(async (message) => answerOne(message)))).filter(
    (reply) => reply !== undefined,
  );
  const items = replies.flatMap(({ json }, index) => [index === 0 ? '[' : ',', json]);
  return items.length > 0 ? { status: 200, json: [...items, ']'].flatMap(piecesOf) } : undefined;
}

function errorJson(id: RequestId | null, error: RpcError): string {
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

function invalidJson(message: string): string {
  return errorJson(null, { code: RPC_CODE.invalidRequest, message });
}
