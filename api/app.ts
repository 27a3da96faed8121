import Koa, { type Middleware } from 'koa';
import { unreadiness } from '../core/calls/readiness.ts';
import type { Services } from '../core/services.ts';
import { answerProblems } from './admin/problems.ts';
import { adminApi } from './admin/router.ts';
import { consoleFiles, securityHeaders } from './console-files.ts';
import { signInRoutes } from './inbound/routes.ts';
import { mcpDoors } from './mcp/door.ts';
import { serveMetrics } from './metrics.ts';
import { refuseOtherSites } from './origin.ts';
import { modelDoors } from './v1/door.ts';

export function createApp(services: Services, listenHost: string): Koa {
  // The agents' doors come first, so that a call pays for nothing that only browsers need.
  // Only the routes by which clients sign in, which any site may call, stand before them.
  return createProbeApp(services)
    .use(signInRoutes(services))
    .use(refuseOtherSites(services.settings.publicUrl, listenHost))
    .use(mcpDoors(services))
    .use(modelDoors(services))
    .use(securityHeaders())
    .use(answerProblems(services.log))
    .use(adminApi(services))
    .use(consoleFiles());
}

/** All that a worker serves. */
export function createProbeApp(services: Services): Koa {
  const app = new Koa();
  app.on('error', (error: Error) => services.log.debug({ err: error }, 'A connection failed'));
  const { joinTrace } = services.telemetry;
  if (joinTrace) app.use((ctx, next) => joinTrace(ctx.headers, next));
  return app.use(probes(services));
}

function probes(services: Services): Middleware {
  return (ctx, next) => {
    if (ctx.path === '/metrics') return serveMetrics(ctx, services);
    if (ctx.path !== '/healthz' && ctx.path !== '/readyz') return next();
    const stopping = services.stopping.aborted ? 'Sluice is stopping.' : undefined;
    const reason = ctx.path === '/readyz' ? (stopping ?? unreadiness(services)) : undefined;
    ctx.status = reason ? 503 : 200;
    ctx.body = { ok: !reason, reason };
    return undefined;
  };
}
