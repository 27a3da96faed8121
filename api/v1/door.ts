import type { ServerResponse } from 'node:http';
import type { Context, Middleware } from 'koa';
import type { Agent } from '../../core/access/model.ts';
import { isObject, type JsonObject } from '../../core/json/value.ts';
import { barrierToModel, modelNotFound } from '../../core/models/access.ts';
import { chat } from '../../core/models/dialects/chat.ts';
import type { Dialect } from '../../core/models/dialects/dialect.ts';
import { responses } from '../../core/models/dialects/responses.ts';
import { ModelError } from '../../core/models/error.ts';
import { asModelError } from '../../core/models/round.ts';
import { ModelRun } from '../../core/models/serve.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { readJsonBody } from '../body.ts';
import { callerOf, turnAway, UNKNOWN_CALLER } from '../caller.ts';
import { HttpOutlet } from './outlet.ts';

const DIALECTS = new Map([chat, responses].map((dialect) => [`POST /v1/${dialect.path}`, dialect]));
const MODELS_ROUTE = /^GET \/v1\/models(?:\/(.+))?$/;

/** The OpenAI-compatible API. */
export function modelDoors(services: Services): Middleware {
  return async (ctx, next) => {
    if (!ctx.path.startsWith('/v1/')) return next() as Promise<void>;
    ctx.respond = false;
    let run: ModelRun | undefined;
    try {
      const agent = requireCaller(ctx, services);
      const route = `${ctx.method} ${ctx.path.replace(/\/$/, '')}`;
      const dialect = DIALECTS.get(route);
      if (!dialect) return sendJson(ctx.res, 200, describeModels(services, agent, route));

      run = await openRun(ctx, services, agent, dialect);
      if (run.id) ctx.res.setHeader('x-sluice-run-id', run.id);
      const reply = await run.answer();
      if (ctx.res.headersSent) ctx.res.end();
      else sendJson(ctx.res, 200, reply);
    } catch (cause) {
      const error =
        cause instanceof Problem
          ? new ModelError(cause.status, cause.code, cause.message)
          : asModelError(services, cause);
      if (!ctx.res.headersSent)
        return sendJson(ctx.res, error.status, { error: error.body }, error.headers);
      run?.failStream(error);
      ctx.res.end();
    }
  };
}

function requireCaller({ req }: Context, services: Services): Agent {
  const agent = callerOf(req, services);
  if (agent) return agent;
  throw new ModelError(401, 'invalid_api_key', UNKNOWN_CALLER, {
    headers: { 'www-authenticate': turnAway(req, services) },
  });
}

async function openRun(
  { req, res }: Context,
  services: Services,
  agent: Agent,
  dialect: Dialect,
): Promise<ModelRun> {
  const hungUp = new AbortController();
  res.once('close', () => res.writableFinished || hungUp.abort());
  const { signal } = hungUp;
  const body = await readJsonBody(req);
  if (!isObject(body)) throw Problem.invalid('The body must be a JSON object.');
  const outlet = body.stream === true ? new HttpOutlet(res, signal) : undefined;
  return ModelRun.open({ services, agent, dialect, body, signal, outlet });
}

function describeModels({ organization }: Services, agent: Agent, route: string): JsonObject {
  const [isModelsRoute, id] = MODELS_ROUTE.exec(route) ?? [];
  if (!isModelsRoute) {
    const served = 'POST /v1/chat/completions, POST /v1/responses and GET /v1/models';
    throw new ModelError(404, 'no_such_route', `Under /v1, Sluice serves ${served}.`);
  }
  if (!organization.isCurrent) throw ModelError.unavailable('The snapshot is stale.');
  const data = organization.snapshot.models
    .all()
    .filter((model) => !barrierToModel(organization.snapshot, agent, model.id))
    .toSorted((a, b) => (a.id < b.id ? -1 : 1))
    .map((model) => ({
      id: model.id,
      object: 'model',
      created: Math.floor(Date.parse(model.createdAt) / 1000),
      owned_by: 'sluice',
    }));
  if (id === undefined) return { object: 'list', data };
  const model = data.find((one) => one.id === id);
  if (!model) throw modelNotFound();
  return model;
}

function sendJson(
  response: ServerResponse,
  status: number,
  body: JsonObject,
  headers?: Record<string, string>,
): void {
  response.statusCode = status;
  response.setHeaders(new Map(Object.entries({ ...headers, 'content-type': 'application/json' })));
  response.end(JSON.stringify(body));
}
