import type { Middleware } from 'koa';
import { Problem } from '../core/problem.ts';
import { sendProblem } from './admin/problems.ts';

const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d+){3}|\[?::1\]?)(?::\d+)?$/i;

/** Keeps other sites' pages from using a browser to reach Sluice. */
export function refuseOtherSites(publicUrl: string, listenHost: string): Middleware {
  const own = new URL(publicUrl);
  // A foreign name that resolves to loopback is DNS rebinding. On a network, any name may be ours.
  const checksHost = LOOPBACK_HOST.test(listenHost);

  return (ctx, next) => {
    const { host = '', origin } = ctx.req.headers;
    if (checksHost && host !== own.host && !LOOPBACK_HOST.test(host)) {
      return sendProblem(
        ctx,
        new Problem(
          403,
          'wrong_host',
          'Sluice does not answer under this host name; set SLUICE_PUBLIC_URL to it.',
        ),
      );
    }
    if (origin !== undefined && origin !== own.origin && URL.parse(origin)?.host !== host) {
      return sendProblem(
        ctx,
        new Problem(403, 'wrong_origin', 'Sluice takes no requests from pages of other sites.'),
      );
    }
    return next();
  };
}
