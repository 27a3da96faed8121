// What Sluice asks of a token endpoint. Each function rejects only with an `OAuthFailure`.
import {
  exchangeAuthorization,
  type OAuthTokens,
  refreshAuthorization,
  selectClientAuthMethod,
} from '@modelcontextprotocol/client';
import type { Outbound } from '../outbound/outbound.ts';
import type { Attempt } from './attempts.ts';
import { asOAuthFailure, OAuthFailure } from './failure.ts';
import { guardedFetch } from './fetch.ts';
import type { Grant, Issued, OAuthClient, Tokens } from './model.ts';

/** The rest of a token's life is left for trying again through an outage. */
const RENEW_AT_FRACTION = 0.8;
const SHORTEST_LIFE_S = 1;
const LONGEST_LIFE_S = 365 * 86_400;
const MAX_TOKEN_LENGTH = 16_384;
const RETIRED_TOKENS = 6;
/** A server may have spent the refresh token long before it answers, so to hang up is to lose both. */
const REFRESH_TIMEOUT_MS = 120_000;

export function redeemCode(
  outbound: Outbound,
  { client, codeVerifier, redirectUri }: Attempt,
  { code, iss }: { code: string; iss?: string },
): Promise<Issued> {
  return issued(
    exchangeAuthorization(client.metadata.issuer, {
      ...requestOf(outbound, client),
      authorizationCode: code,
      iss,
      codeVerifier,
      redirectUri,
    }),
  );
}

export async function refreshTokens(
  outbound: Outbound,
  { client, tokens }: Grant,
): Promise<Issued> {
  const refreshToken = tokens.refresh;
  if (!client || !refreshToken)
    throw new OAuthFailure('rejected', 'The authorization server gave no refresh token.');
  const next = await issued(
    refreshAuthorization(client.metadata.issuer, {
      ...requestOf(outbound, client, REFRESH_TIMEOUT_MS),
      refreshToken,
    }),
  );
  const { access, refresh = refreshToken } = next.tokens;
  return { ...next, tokens: { access, refresh, retired: retire(tokens) } };
}

/** RFC 7009, which the SDK lacks. A server with no endpoint for it is left to let them lapse. */
export async function revokeTokens(outbound: Outbound, { client, tokens }: Grant): Promise<void> {
  const endpoint = client?.metadata.revocation_endpoint;
  if (!endpoint) return;
  const { metadata, information, trust } = client;
  const { client_id: id, client_secret: secret } = information;
  const method = selectClientAuthMethod(
    information,
    metadata.token_endpoint_auth_methods_supported ?? [],
  );

  const revoke = (hint: string, token: string) => {
    const body = new URLSearchParams({ token, token_type_hint: hint });
    const headers = new Headers();
    if (method === 'client_secret_basic')
      headers.set('authorization', `Basic ${Buffer.from(`${id}:${secret}`).toString('base64')}`);
    else body.set('client_id', id);
    if (method === 'client_secret_post' && secret) body.set('client_secret', secret);
    return guardedFetch(outbound, trust)(endpoint, { method: 'POST', headers, body });
  };
  // Revoking the refresh token need not end the access token.
  const [{ ok, status }] = await Promise.all([
    tokens.refresh
      ? revoke('refresh_token', tokens.refresh)
      : revoke('access_token', tokens.access),
    tokens.refresh && revoke('access_token', tokens.access),
  ]);
  if (!ok) throw new OAuthFailure('rejected', `The revocation was refused (HTTP ${status}).`);
}

function retire({ access, refresh, retired }: Tokens): string[] {
  return [...new Set([access, refresh ?? access, ...retired])].slice(0, RETIRED_TOKENS);
}

function requestOf(
  outbound: Outbound,
  { metadata, information, resource, trust }: OAuthClient,
  timeoutMs?: number,
): Omit<Parameters<typeof refreshAuthorization>[1], 'refreshToken'> {
  const fetchFn = guardedFetch(outbound, trust, { timeoutMs });
  return { metadata, clientInformation: information, resource, fetchFn };
}

async function issued(request: Promise<OAuthTokens>): Promise<Issued> {
  // Counted from before the request, a token is never taken to live longer than it does.
  const askedAt = Date.now();
  const answer = await request.catch((error: unknown) => {
    throw asOAuthFailure(error, "The token endpoint's answer");
  });
  const { access_token: access, refresh_token: refresh, expires_in: seconds = 0 } = answer;
  if (!/^[ -~]+$/.test(access) || Math.max(access.length, refresh?.length ?? 0) > MAX_TOKEN_LENGTH)
    throw new OAuthFailure('unusable', 'The token is not printable ASCII of at most 16 KiB.');

  const tokens = { access, refresh: refresh || undefined, retired: [] };
  if (seconds <= 0) return { tokens };
  const lifeMs = Math.min(Math.max(seconds, SHORTEST_LIFE_S), LONGEST_LIFE_S) * 1000;
  const renewAfterMs = tokens.refresh ? lifeMs * RENEW_AT_FRACTION : lifeMs;
  return { tokens, expiresAt: askedAt + lifeMs, renewAt: askedAt + renewAfterMs };
}
