// How Sluice introduces itself to an authorization server.
import {
  type AuthorizationServerMetadata,
  type OAuthClientInformationMixed,
  type OAuthClientMetadata,
  registerClient,
} from '@modelcontextprotocol/client';
import type { Foundation } from '../services.ts';
import { type AuthorizationOffer, hasOnlyPrivateAddresses } from './discovery.ts';
import { asOAuthFailure, OAuthFailure } from './failure.ts';
import { guardedFetch } from './fetch.ts';
import { connectorServedBy, type Grant, type OAuthClient } from './model.ts';

const AUTH_METHODS = ['none', 'client_secret_post', 'client_secret_basic'];
/** OpenID providers take a plain http redirect to this machine only from a native client. */
const NATIVE_ADDRESS = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])([:/]|$)/;

export function redirectUriOf(publicUrl: string): string {
  return `${publicUrl}/api/oauth/callback`;
}

/** Its own address is the client ID, which has to be https. */
export function metadataDocumentOf(
  publicUrl: string,
): (OAuthClientMetadata & { client_id: string }) | undefined {
  if (!publicUrl.startsWith('https:')) return undefined;
  return { client_id: `${publicUrl}/api/oauth/client.json`, ...clientMetadataOf(publicUrl) };
}

function clientMetadataOf(publicUrl: string): OAuthClientMetadata {
  const isNative = NATIVE_ADDRESS.test(publicUrl);
  return {
    client_name: 'Sluice',
    redirect_uris: [redirectUriOf(publicUrl)],
    grant_types: ['authorization_code', 'refresh_token'],
    response_types: ['code'],
    token_endpoint_auth_method: 'none',
    application_type: isNative ? 'native' : 'web',
  };
}

/** The way that needs no app of one's own, if there is one. */
export async function automaticClientKind(
  publicUrl: string,
  offer: AuthorizationOffer,
): Promise<'metadata_document' | 'registered' | undefined> {
  const takesDocument = offer.clientIdMetadataDocuments && metadataDocumentOf(publicUrl);
  if (!offer.dynamicRegistration) return takesDocument ? 'metadata_document' : undefined;
  if (!takesDocument) return 'registered';
  // A vendor cannot fetch the document from a Sluice on an intranet.
  const isOutOfReach =
    offer.trust === 'public' && (await hasOnlyPrivateAddresses(new URL(publicUrl)));
  return isOutOfReach ? 'registered' : 'metadata_document';
}

/**
 * Registers afresh for each authorization: a server that has forgotten an earlier registration
 * would say so only to the browser, and the person would have no way on.
 */
export async function obtainClient(
  foundation: Foundation,
  offer: AuthorizationOffer,
  { app, scope }: { app?: OAuthClientInformationMixed; scope?: string },
): Promise<OAuthClient> {
  const { publicUrl } = foundation.settings;
  const { metadata, resource, trust } = offer;
  const server = { metadata, resource, trust };
  if (app) return { ...server, kind: 'own_app', information: withAuthMethod(app, metadata) };

  const kind = await automaticClientKind(publicUrl, offer);
  const document = metadataDocumentOf(publicUrl);
  if (kind === 'metadata_document' && document) return { ...server, kind, information: document };
  if (kind === 'registered')
    return { ...server, kind, information: await register(foundation, offer, scope) };
  throw new OAuthFailure(
    'rejected',
    `This server needs an OAuth app of your own. Register one with the vendor, with the redirect address ${redirectUriOf(publicUrl)}, and give its client ID.`,
  );
}

async function register(
  { settings, outbound }: Foundation,
  { metadata, trust }: AuthorizationOffer,
  scope: string | undefined,
): Promise<OAuthClientInformationMixed> {
  const { scopes_supported: known, token_endpoint_auth_methods_supported: methods } = metadata;
  const registered = await registerClient(metadata.issuer, {
    metadata,
    clientMetadata: {
      ...clientMetadataOf(settings.publicUrl),
      token_endpoint_auth_method: AUTH_METHODS.find((name) => methods?.includes(name)) ?? 'none',
      ...(metadata.grant_types_supported?.includes('refresh_token') === false && {
        grant_types: ['authorization_code'],
      }),
    },
    // A resource may have scopes that its authorization server grants but does not register.
    scope:
      scope
        ?.split(' ')
        .filter((name) => known?.includes(name) ?? true)
        .join(' ') || undefined,
    fetchFn: guardedFetch(outbound, trust),
  }).catch((error: unknown) => {
    throw asOAuthFailure(error, 'The answer to the registration');
  });
  return registered.client_secret ? registered : { client_id: registered.client_id };
}

/** An app's secret may have been changed since the authorization, at the vendor and in Sluice. */
export function withCurrentSecret({ credentials, organization }: Foundation, grant: Grant): Grant {
  const { client } = grant;
  const connection = connectorServedBy(grant, organization.snapshot)?.connection;
  if (!client || connection?.auth.kind !== 'oauth' || !connection.auth.app?.secret) return grant;
  const { clientId, secret, tokenEndpoint } = connection.auth.app;
  if (tokenEndpoint && tokenEndpoint !== client.metadata.token_endpoint) return grant;
  const app = {
    client_id: clientId,
    client_secret: credentials.reveal(connection).secrets.get(secret),
  };
  return { ...grant, client: { ...client, information: withAuthMethod(app, client.metadata) } };
}

/** Servers disagree on whether Basic credentials are percent-encoded; on a form they agree. */
function withAuthMethod(
  app: OAuthClientInformationMixed,
  { token_endpoint_auth_methods_supported: methods }: AuthorizationServerMetadata,
): OAuthClientInformationMixed {
  const isAmbiguous = app.client_secret && /[%+:]/.test(app.client_id + app.client_secret);
  return isAmbiguous && methods?.includes('client_secret_post')
    ? { ...app, redirect_uris: [], token_endpoint_auth_method: 'client_secret_post' }
    : app;
}
