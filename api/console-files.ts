import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { send } from '@koa/send';
import helmet from 'helmet';
import type { Middleware } from 'koa';
import { Problem } from '../core/problem.ts';

const root = fileURLToPath(new URL('../build/console', import.meta.url));
const A_YEAR_MS = 365 * 24 * 3_600_000;

/** The page carries the rest of its policy itself, with the hash of its one inline script. */
export function securityHeaders(): Middleware {
  const setHeaders = promisify(
    helmet({
      contentSecurityPolicy: {
        useDefaults: false,
        directives: {
          defaultSrc: helmet.contentSecurityPolicy.dangerouslyDisableDefaultSrc,
          frameAncestors: ["'none'"],
        },
      },
      referrerPolicy: { policy: 'same-origin' },
      strictTransportSecurity: { includeSubDomains: false },
      xFrameOptions: { action: 'deny' },
    }),
  );
  return async (ctx, next) => {
    await setHeaders(ctx.req, ctx.res);
    await next();
  };
}

/** The console routes in the browser, so every address that a browser opens gets the same page. */
export function consoleFiles(): Middleware {
  return async (ctx) => {
    const notFound = new Problem(404, 'not_found', 'There is nothing at this address.');
    if (ctx.method !== 'GET' && ctx.method !== 'HEAD') throw notFound;
    const isAsset = ctx.path.startsWith('/_app/') || ctx.path === '/favicon.svg';
    if (ctx.path.startsWith('/.well-known/')) throw notFound;

    const immutable = ctx.path.startsWith('/_app/immutable/');
    await send(ctx, isAsset ? ctx.path : '/index.html', {
      root,
      immutable,
      maxage: immutable ? A_YEAR_MS : 0,
    }).catch(() => {
      throw notFound;
    });
  };
}
