import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { send } from '@koa/send';
import helmet from 'helmet';
import type { Context, Middleware } from 'koa';
import { Problem } from '../core/problem.ts';

const root = fileURLToPath(new URL('../build/console', import.meta.url));
const A_YEAR_MS = 365 * 24 * 3_600_000;

const NO_FRAMING = "frame-ancestors 'none'";

/** Nothing may load or run from a reply, unless it brings a policy of its own. */
export function securityHeaders(): Middleware {
  const setHeaders = promisify(
    helmet({
      contentSecurityPolicy: {
        useDefaults: false,
        directives: {
          defaultSrc: ["'none'"],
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
    if (!isAsset) return sendPage(ctx, notFound);

    const immutable = ctx.path.startsWith('/_app/immutable/');
    await send(ctx, ctx.path, {
      root,
      immutable,
      maxage: immutable ? A_YEAR_MS : 0,
    }).catch(() => {
      throw notFound;
    });
  };
}

/** The build writes the page's policy into it, with the hash of its one inline script. */
async function sendPage(ctx: Context, notBuilt: Problem): Promise<void> {
  const page = await readFile(`${root}/index.html`, 'utf8').catch(() => {
    throw notBuilt;
  });
  const policy = /"content-security-policy" content="([^"]+)"/.exec(page)?.[1];
  if (policy) ctx.set('content-security-policy', `${policy}; ${NO_FRAMING}`);
  ctx.set('cache-control', 'no-cache');
  ctx.type = 'html';
  ctx.body = page;
}
