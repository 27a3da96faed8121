import Router, { type RouterContext } from '@koa/router';
import type { Middleware } from 'koa';
import { withPlainNumbers } from '../../core/json/transform.ts';
import { holds, type Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { readJsonBody } from '../body.ts';
import { type Routes, routes } from '../contract/index.ts';
import type { Route } from '../contract/route.ts';
import { accessInsightHandlers } from './access-insight.ts';
import { accessHandlers } from './access.ts';
import { approvalHandlers } from './approvals.ts';
import { catalogHandlers } from './catalog.ts';
import { configHandlers } from './config.ts';
import { connectorHandlers } from './connectors.ts';
import type { Handlers } from './handler.ts';
import { importHandlers } from './import.ts';
import { inboxHandlers } from './inbox.ts';
import { oauthHandlers } from './oauth.ts';
import { principalOf } from './principal.ts';
import { parseOrRefuse } from './problems.ts';
import { requestHandlers } from './requests.ts';
import { sessionHandlers } from './session.ts';
import { spendHandlers } from './spend.ts';
import { systemHandlers } from './system.ts';

/** What a stranger may make Sluice read. */
const OPEN_BODY_BYTES = 1024 * 1024;

const handlers: Handlers<Routes> = {
  ...sessionHandlers,
  ...systemHandlers,
  ...catalogHandlers,
  ...importHandlers,
  ...connectorHandlers,
  ...oauthHandlers,
  ...inboxHandlers,
  ...configHandlers,
  ...spendHandlers,
  ...accessHandlers,
  ...accessInsightHandlers,
  ...approvalHandlers,
  ...requestHandlers,
};

export function adminApi(services: Services): Middleware {
  const router = new Router({ sensitive: true });
  for (const [key, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = key.split(' ');
    const handler = handlers[key as keyof Routes] as (request: object) => unknown;
    router.register(path.replace(/\{(\w+)\}/g, ':$1'), [method], (ctx) =>
      serve(ctx, services, route, handler),
    );
  }
  const routed = router.routes() as Middleware;

  return (ctx, next) => {
    if (!ctx.path.startsWith('/api/')) return next();
    ctx.set('cache-control', 'no-store');
    return routed(ctx, () => {
      throw new Problem(
        404,
        'no_such_route',
        `There is no route ${ctx.method} ${ctx.path}; /api/openapi.json lists them all.`,
      );
    }) as Promise<void>;
  };
}

async function serve(
  ctx: RouterContext,
  services: Services,
  route: Route,
  handler: (request: object) => unknown,
): Promise<void> {
  const principal = await principalOf(ctx, services);
  authorize(ctx, route, principal);

  const filledQuery = Object.fromEntries(
    Object.entries(ctx.query).filter(([, value]) => value !== ''),
  );
  const query = route.query && parseOrRefuse(route.query, filledQuery);
  const limit = route.access === 'open' ? OPEN_BODY_BYTES : undefined;
  const body =
    route.body && parseOrRefuse(route.body, withPlainNumbers(await readJsonBody(ctx.req, limit)));

  const reply = await handler({ params: ctx.params, query, body, principal, services, ctx });
  if (route.streams) return;
  ctx.status = route.status ?? (route.reply ? 200 : 204);
  if (route.reply) ctx.body = reply;
}

function authorize(ctx: RouterContext, { access }: Route, principal: Principal | undefined): void {
  if (access === 'open') return;
  if (!principal) {
    ctx.set('www-authenticate', 'Bearer');
    throw new Problem(
      401,
      'unauthenticated',
      "Sign in, or send the admin token. An agent's key opens nothing here.",
    );
  }
  if (access !== 'signed-in' && !holds(principal, access)) {
    throw new Problem(403, 'forbidden', `This needs the permission ${access}.`);
  }
}
