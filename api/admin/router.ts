import Router, { type RouterContext } from '@koa/router';
import type { Middleware } from 'koa';
import { withPlainNumbers } from '../../core/json/transform.ts';
import { lapseCheck } from '../../core/people/lapse.ts';
import type { Principal } from '../../core/people/model.ts';
import { demand, holdsAnywhere } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { readJsonBody } from '../body.ts';
import { type Routes, routes } from '../contract/index.ts';
import type { Route } from '../contract/route.ts';
import { handlers } from './handlers.ts';
import { principalOf } from './principal.ts';
import { parseOrRefuse } from './problems.ts';
import { inTrail, recordingForbidden } from './trail-deed.ts';

/** What a stranger may make Sluice read. */
const OPEN_BODY_BYTES = 1024 * 1024;

export function adminApi(services: Services): Middleware {
  const router = new Router({ sensitive: true });
  for (const [key, route] of Object.entries<Route>(routes)) {
    const [method = '', path = ''] = key.split(' ');
    const handler = handlers[key as keyof Routes] as (request: object) => unknown;
    router.register(path.replace(/\{(\w+)\}/g, ':$1'), [method], (ctx) =>
      serve(ctx, services, key, route, handler),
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
  key: string,
  route: Route,
  handler: (request: object) => unknown,
): Promise<void> {
  const principal = await principalOf(ctx, services);
  const request = { ctx, services, key, route, principal };
  const provided =
    principal && route.access !== 'open'
      ? lapseCheck(services.organization.snapshot, principal)
      : undefined;
  await recordingForbidden(request, () => authorize(ctx, route, principal));

  const filledQuery = Object.fromEntries(
    Object.entries(ctx.query).filter(([, value]) => value !== ''),
  );
  const query = route.query && parseOrRefuse(route.query, filledQuery);
  const limit = route.access === 'open' ? OPEN_BODY_BYTES : undefined;
  const json = route.body ? await readJsonBody(ctx.req, limit) : null;
  const body =
    route.body && parseOrRefuse(route.body, route.keepsDigits ? json : withPlainNumbers(json));

  const reply = await recordingForbidden(request, () =>
    inTrail(request, provided, async () => {
      provided?.();
      return handler({ params: ctx.params, query, body, principal, services, ctx });
    }),
  );
  if (route.streams) return;
  ctx.status = route.status ?? (route.reply ? 200 : 204);
  if (route.reply) ctx.body = reply;
}

function authorize(
  ctx: RouterContext,
  { access, scoped }: Route,
  principal: Principal | undefined,
): void {
  if (access === 'open') return;
  if (!principal) {
    ctx.set('www-authenticate', 'Bearer');
    throw new Problem(
      401,
      'unauthenticated',
      "Sign in, or send an API token. An agent's key opens nothing here.",
    );
  }
  if (access === 'signed-in' || (scoped && holdsAnywhere(principal, access))) return;
  demand(principal, access);
}
