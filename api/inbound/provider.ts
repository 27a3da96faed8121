// Sluice as an authorization server. This file is loaded when a client first signs in.
import { generateKeyPairSync } from 'node:crypto';
import Provider, { type Configuration, errors, type KoaContextWithOIDC } from 'oidc-provider';
import { doorNamed, isLoopback, MAIN_DOOR, SCOPE } from '../../core/inbound/resources.ts';
import { guardedFetch } from '../../core/oauth/fetch.ts';
import type { Services } from '../../core/services.ts';
import { clientAddress } from '../client-address.ts';
import { adapterFor } from './adapter.ts';
import { tidyMetadata } from './client-metadata.ts';
import { AddressLimit } from './limit.ts';
import { AUTH_METHODS, ENDPOINTS, GRANT_TYPES } from './metadata.ts';

const CONSENT_SECONDS = 30 * 60;
const CODE_SECONDS = 60;
/** Counted afresh at each refresh, so a client that is in use stays signed in. */
const REFRESH_SECONDS = 30 * 86_400;
const FETCH_TIMEOUT_MS = 5_000;
const FETCHES_A_MINUTE = 60;
const DOCUMENT_BYTES = 64 * 1024;
const INTERACTION_COOKIE = 'sluice_consent';
const OFF = { enabled: false };

export function createProvider(services: Services): Provider {
  const provider = new Provider(services.settings.publicUrl, configurationOf(services));
  // The router states the public address in forwarding headers of its own.
  provider.proxy = true;
  provider.use(keepErrorsAtHome);
  provider.on('grant.error', (ctx, error) => recordRefusal(services, ctx, error));
  provider.on('server_error', (_ctx, err) => services.log.error({ err }, 'A sign-in failed'));
  return provider;
}

function configurationOf(services: Services): Configuration {
  const { organization, outbound, settings, vault } = services;
  const fetchDocument = guardedFetch(outbound, 'public', { timeoutMs: FETCH_TIMEOUT_MS });
  // The library insists on a key for ID tokens, of which Sluice issues none.
  const { privateKey: unusedKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return {
    adapter: (kind) => adapterFor(services, kind),
    jwks: { keys: [unusedKey.export({ format: 'jwk' })] },
    routes: ENDPOINTS,
    features: featuresOf(services),
    responseTypes: ['code'],
    clientAuthMethods: AUTH_METHODS,
    clientDefaults: { grant_types: GRANT_TYPES, id_token_signed_response_alg: 'ES256' },
    extraClientMetadata: {
      properties: ['client_name'],
      validator: (_ctx, _key, _value, metadata) => tidyMetadata(metadata),
    },
    pkce: { required: () => true },
    findAccount: (_ctx, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    extraTokenClaims: (_ctx, token) =>
      'grantId' in token
        ? { grant: token.grantId, revision: organization.snapshot.revision }
        : undefined,
    expiresWithSession: () => false,
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    ttl: {
      AccessToken: settings.clientTokenSeconds,
      AuthorizationCode: CODE_SECONDS,
      Interaction: CONSENT_SECONDS,
      RefreshToken: REFRESH_SECONDS,
      Session: CODE_SECONDS,
    },
    cookies: {
      keys: [vault.sign('cookies of a consent')],
      names: { interaction: INTERACTION_COOKIE, resume: 'sluice_resume', session: 'sluice_oauth' },
      long: { httpOnly: true, sameSite: 'lax', path: ENDPOINTS.authorization },
    },
    interactions: { url: openConsent },
    renderError: showError,
    fetch: (url) =>
      settings.offline
        ? Promise.reject(new Error('Sluice is offline'))
        : fetchDocument(url as string, { headers: { accept: 'application/json' } }),
    fetchResponseBodyLimits: { 'client_id metadata document': DOCUMENT_BYTES },
  };
}

function featuresOf({ clientTokens, settings }: Services): Configuration['features'] {
  const { publicUrl } = settings;
  const fetches = new AddressLimit(settings, FETCHES_A_MINUTE);
  return {
    devInteractions: OFF,
    dPoP: OFF,
    pushedAuthorizationRequests: OFF,
    rpInitiatedLogout: OFF,
    userinfo: OFF,
    registration: { enabled: true, issueRegistrationAccessToken: false },
    revocation: {
      enabled: true,
      allowedPolicy: (_ctx, client, token) => token.clientId === client.clientId,
    },
    clientIdMetadataDocument: {
      enabled: true,
      ack: 'draft-03',
      cacheDuration: { min: 300, max: 300 },
      allowFetch: async (ctx) => !ctx || (await fetches.secondsToWait(ctx.req)) === 0,
    },
    resourceIndicators: {
      enabled: true,
      defaultResource: () => publicUrl + MAIN_DOOR,
      useGrantedResource: () => true,
      getResourceServerInfo(ctx, resource) {
        const door = doorNamed(resource, publicUrl);
        if (!door || Array.isArray(ctx.oidc.params?.resource))
          throw new errors.InvalidTarget(`Name one resource, such as ${publicUrl}${MAIN_DOOR}`);
        return {
          scope: SCOPE,
          audience: publicUrl + door,
          accessTokenFormat: 'jwt',
          jwt: { sign: { alg: 'HS256', key: clientTokens.key } },
        };
      },
    },
  };
}

/** The cookie lets only the browser that was sent here decide, so a link to the page is useless. */
function openConsent(ctx: KoaContextWithOIDC, { uid }: { uid: string }): string {
  ctx.cookies.set(INTERACTION_COOKIE, uid, {
    path: `/api/consents/${uid}`,
    httpOnly: true,
    sameSite: 'lax',
    maxAge: CONSENT_SECONDS * 1000,
  });
  return `/consent/${uid}`;
}

/** Only a code travels to the page, so that no link can put its own words there. */
function showError(ctx: KoaContextWithOIDC, out: { error: string }, error?: Error): void {
  if (ctx.accepts('json', 'html') !== 'html') return void (ctx.body = out);
  ctx.status = 303;
  ctx.redirect(`/consent?error=${error instanceof errors.SessionNotFound ? 'stale' : out.error}`);
}

/**
 * Anybody can register any site, so an error that led straight there would lend Sluice's name to
 * links that go elsewhere (RFC 9700, 4.11.2).
 */
async function keepErrorsAtHome(ctx: KoaContextWithOIDC, next: () => Promise<unknown>) {
  await next();
  const target = ctx.path === ENDPOINTS.authorization && URL.parse(ctx.response.get('location'));
  if (!target || isLoopback(target)) return;
  const answer = new URLSearchParams(target.hash.slice(1) || target.search);
  const out = {
    error: answer.getAll('error').at(-1) ?? 'invalid_request',
    error_description: answer.getAll('error_description').at(-1),
  };
  ctx.remove('location');
  ctx.status = 400;
  showError(ctx, out);
}

function recordRefusal(
  { settings, trail }: Services,
  { oidc, req }: KoaContextWithOIDC,
  error: errors.OIDCProviderError,
): void {
  const detail = error instanceof errors.InvalidGrant ? `: ${error.error_detail}` : '';
  trail.refuse({
    what: oidc.params?.grant_type === 'authorization_code' ? 'code' : 'token',
    reason: `The token endpoint answered ${error.error}${detail}.`,
    target: oidc.client?.clientName ?? oidc.client?.clientId,
    address: clientAddress(req, settings),
  });
}
