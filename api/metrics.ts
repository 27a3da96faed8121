import type { Context } from 'koa';
import type { Services } from '../core/services.ts';
import { isSameToken } from '../core/vault/tokens.ts';
import { bearerToken } from './bearer.ts';

export async function serveMetrics(
  ctx: Context,
  { telemetry: { metrics } }: Services,
): Promise<void> {
  ctx.set('cache-control', 'no-store');
  if (!metrics) {
    ctx.status = 404;
    ctx.body = 'Set SLUICE_METRICS_TOKEN to serve metrics.\n';
  } else if (isSameToken(bearerToken(ctx.req) ?? '', metrics.token)) {
    ctx.set('content-type', metrics.contentType);
    ctx.body = await metrics.text();
  } else {
    ctx.status = 401;
    ctx.set('www-authenticate', 'Bearer');
    ctx.body = 'Send SLUICE_METRICS_TOKEN as Authorization: Bearer <token>.\n';
  }
}
