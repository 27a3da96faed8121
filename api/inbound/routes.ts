import type { Context, Middleware, Next } from 'koa';
import { SCOPE } from '../../core/inbound/resources.ts';
import { looksLikeAccessToken } from '../../core/inbound/tokens.ts';
import type { Services } from '../../core/services.ts';
import { bearerToken } from '../bearer.ts';
import { AddressLimit } from './limit.ts';
import { providerOf } from './load.ts';
import { ENDPOINTS, metadataAt } from './metadata.ts';

const REGISTRATIONS_A_MINUTE = 60;
const AUTHORIZATIONS_A_MINUTE = 300;
const POSTED = new Set([ENDPOINTS.registration, ENDPOINTS.revocation, ENDPOINTS.token]);
const KNOWN_PARAMETER =
  /^(?:client_id|redirect_uri|response_type|code_challenge|code_challenge_method|resource|state)$/;

/** All that a client uses to sign in. Only the consent, which is under `/api`, reads a session. */
export function signInRoutes(services: Services): Middleware {
  const { settings } = services;
  const limits = new Map([
    [ENDPOINTS.registration, new AddressLimit(settings, REGISTRATIONS_A_MINUTE)],
    [ENDPOINTS.authorization, new AddressLimit(settings, AUTHORIZATIONS_A_MINUTE)],
  ]);

  async function serve(ctx: Context): Promise<void> {
    const wait = await limits.get(ctx.path)?.secondsToWait(ctx.req);
    if (wait) {
      ctx.set('retry-after', String(wait));
      return refuse(ctx, 429, 'too_many_requests', `Too many requests. Try again in ${wait} s.`);
    }
    if (ctx.path === ENDPOINTS.authorization) askForTheOneScope(ctx);
    await handOver(ctx, services);
  }

  return (ctx, next) => {
    const { path, method } = ctx;
    if (!path.startsWith('/oauth/') && !path.startsWith('/.well-known/oauth-'))
      return onceConsentIsKnown(ctx, services, next);
    if (method === 'GET' && /^\/oauth\/authorize(?:\/[\w-]+)?$/.test(path)) return serve(ctx);

    allowAnySite(ctx);
    if (method === 'OPTIONS') return void (ctx.status = 204);
    if (method === 'POST' && POSTED.has(path)) return serve(ctx);
    const metadata = method === 'GET' && metadataAt(path, ctx.req, settings);
    if (metadata) return void (ctx.body = metadata);
    return refuse(ctx, 404, 'invalid_request', 'There is nothing at this address.');
  };
}

/** A client calls the moment that it has a token, and a 401 would send it back to sign in. */
function onceConsentIsKnown(ctx: Context, services: Services, next: Next): Promise<unknown> {
  const bearer = bearerToken(ctx.req) ?? '';
  if (!looksLikeAccessToken(bearer) || !services.clientTokens.isAhead(bearer)) return next();
  return services.organization.catchUp().then(next, () => {
    refuse(ctx, 503, 'temporarily_unavailable', 'The database did not answer. Try again.');
  });
}

/** No cookie counts on these routes, so another site's page can do here only what any program can. */
function allowAnySite(ctx: Context): void {
  ctx.set({
    'access-control-allow-origin': '*',
    'access-control-allow-headers': 'authorization, *',
    'access-control-max-age': '3600',
  });
}

/** The person chooses a client's reach, so the scopes and OpenID options that it sends do not count. */
function askForTheOneScope(ctx: Context): void {
  const known = Object.entries(ctx.query).filter(([name]) => KNOWN_PARAMETER.test(name));
  ctx.query = { ...Object.fromEntries(known), scope: `${SCOPE} offline_access`, prompt: 'consent' };
}

async function handOver(ctx: Context, services: Services): Promise<void> {
  const provider = await providerOf(services);
  const { host, protocol } = new URL(services.settings.publicUrl);
  ctx.req.headers['x-forwarded-host'] = host;
  ctx.req.headers['x-forwarded-proto'] = protocol.slice(0, -1);
  ctx.respond = false;
  await provider.callback()(ctx.req, ctx.res);
}

function refuse(ctx: Context, status: number, error: string, description: string): void {
  ctx.status = status;
  ctx.body = { error, error_description: description };
}
