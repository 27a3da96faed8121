// From a server's address to its authorization server: RFC 9728, then RFC 8414.
import { lookup } from 'node:dns/promises';
import {
  checkResourceAllowed,
  discoverAuthorizationServerMetadata,
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthProtectedResourceMetadata,
} from '@modelcontextprotocol/client';
import { type Json, objectOrEmpty, textOrNothing } from '../json/value.ts';
import { classifyAddress, type Trust, unbracketed } from '../outbound/address.ts';
import type { Outbound } from '../outbound/outbound.ts';
import { flipSlash } from '../upstream/discover.ts';
import { asOAuthFailure, OAuthFailure } from './failure.ts';
import { guardedFetch } from './fetch.ts';
import type { ServerMetadata } from './model.ts';

export interface ProtectedServer {
  url: URL;
  /** Who chose `url`. */
  trust: Trust;
  /** The `WWW-Authenticate` header of its 401. */
  challenge?: string;
  signal?: AbortSignal;
}

export interface AuthorizationOffer {
  metadata: ServerMetadata;
  dynamicRegistration: boolean;
  clientIdMetadataDocuments: boolean;
  /** The resource indicator. A server of 2025-03-26 publishes none. */
  resource?: string;
  /** What the server asks its clients to request. */
  scope?: string;
  /** How far the addresses in `metadata` are trusted. */
  trust: Trust;
}

/**
 * Sends no credential.
 * @returns nothing if the server advertises no OAuth
 * @throws an `OAuthFailure` if what it advertises cannot be read or used
 */
export async function describeAuthorization(
  outbound: Outbound,
  server: ProtectedServer,
): Promise<AuthorizationOffer | undefined> {
  const url = new URL(server.url.origin + server.url.pathname);
  const trust = await trustOfMetadata(outbound, server);
  const fetchFn: FetchLike = (address, init) => {
    const isOwn = new URL(address).origin === url.origin;
    const { signal } = server;
    return guardedFetch(outbound, isOwn ? server.trust : trust, { signal })(address, init);
  };
  const challenge = readChallenge(server.challenge);
  const published = await readResourceMetadata(url, challenge.resourceMetadataUrl, fetchFn);

  const issuer = published?.authorization_servers?.[0];
  const metadata = await readServerMetadata(issuer ?? `${url.origin}/`, fetchFn).catch(
    (error: unknown) => {
      // A site that answers every path with its home page advertises nothing.
      if (!published && !(error instanceof OAuthFailure)) return undefined;
      throw asOAuthFailure(error, "The authorization server's metadata");
    },
  );
  if (!metadata && !published) return undefined;
  if (!metadata)
    throw new OAuthFailure('unusable', 'The authorization server publishes no metadata.');
  requireCodeFlow(metadata);
  return {
    metadata,
    dynamicRegistration: metadata.registration_endpoint !== undefined,
    clientIdMetadataDocuments: metadata.client_id_metadata_document_supported === true,
    resource: published?.resource,
    scope: challenge.scope ?? (published?.scopes_supported?.join(' ') || undefined),
    trust,
  };
}

export function readChallenge(header = ''): ReturnType<typeof extractWWWAuthenticateParams> {
  // The SDK reads only the first challenge, and a server may offer Basic before Bearer.
  const bearer = /\bBearer .*/i.exec(header)?.[0] ?? '';
  return extractWWWAuthenticateParams(
    new Response(null, { headers: { 'www-authenticate': bearer } }),
  );
}

async function readResourceMetadata(
  url: URL,
  resourceMetadataUrl: URL | undefined,
  fetchFn: FetchLike,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const published = await discoverOAuthProtectedResourceMetadata(
    url,
    { resourceMetadataUrl },
    fetchFn,
  ).catch((error: unknown) => {
    if (error instanceof OAuthFailure && error.kind !== 'unusable') throw error;
    return undefined;
  });
  const covers = (requestedResource: URL) =>
    !published ||
    checkResourceAllowed({ requestedResource, configuredResource: published.resource });
  // Otherwise one server could collect tokens that were meant for another.
  if (covers(url) || covers(flipSlash(url))) return published;
  throw new OAuthFailure('unusable', "The server's OAuth metadata describes another address.");
}

/** The SDK drops the revocation endpoint from OpenID metadata, so it is taken from the reply. */
async function readServerMetadata(
  issuer: string,
  fetchFn: FetchLike,
): Promise<ServerMetadata | undefined> {
  let last: Response | undefined;
  const metadata = await discoverAuthorizationServerMetadata(issuer, {
    fetchFn: async (address, init) => (last = await fetchFn(address, init)).clone(),
  });
  if (!metadata || !last) return undefined;
  const published = objectOrEmpty((await last.json()) as Json);
  return { ...metadata, revocation_endpoint: textOrNothing(published.revocation_endpoint) };
}

function requireCodeFlow(metadata: ServerMetadata): void {
  if (
    !metadata.response_types_supported.includes('code') ||
    !metadata.code_challenge_methods_supported?.includes('S256')
  ) {
    throw new OAuthFailure(
      'unusable',
      'The authorization server does not offer the code flow with PKCE (S256), which MCP requires.',
    );
  }
  const endpoints = [
    metadata.authorization_endpoint,
    metadata.token_endpoint,
    metadata.revocation_endpoint,
  ];
  // Plain http is left to a server whose own metadata was allowed to come that way.
  const allowed = ['https:', URL.parse(metadata.issuer)?.protocol];
  if (endpoints.some((endpoint) => endpoint && !allowed.includes(URL.parse(endpoint)?.protocol)))
    throw new OAuthFailure('unusable', "The authorization server's endpoints do not use https.");
}

export async function hasOnlyPrivateAddresses({ hostname }: URL): Promise<boolean> {
  const addresses = await lookup(unbracketed(hostname), { all: true }).catch(() => []);
  const classes = addresses.map(({ address }) => classifyAddress(address));
  return classes.length > 0 && !classes.includes('public');
}

/** Only a private server that an admin typed may name other private addresses. */
async function trustOfMetadata(
  outbound: Outbound,
  { url, trust, signal }: ProtectedServer,
): Promise<Trust> {
  if (trust === 'public' || !(await hasOnlyPrivateAddresses(url))) return 'public';
  // A trusted network counts as public, and it is the dialler that knows which those are.
  const wellKnown = new URL('/.well-known/oauth-protected-resource', url);
  return guardedFetch(outbound, 'public', { signal })(wellKnown, { method: 'HEAD' }).then(
    () => 'public',
    (failure: OAuthFailure) => (failure.kind === 'refused' ? 'admin' : 'public'),
  );
}
