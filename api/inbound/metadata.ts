// What a client that knows only a door's address reads: RFC 9728, then RFC 8414.
import type { IncomingMessage } from 'node:http';
import type { ClientAuthMethod } from 'oidc-provider';
import { doorAt, isOwnOrigin, MAIN_DOOR, SCOPE } from '../../core/inbound/resources.ts';
import type { CoreSettings } from '../../core/services.ts';

const OF_RESOURCE = '/.well-known/oauth-protected-resource';
const OF_SERVER = '/.well-known/oauth-authorization-server';

export const ENDPOINTS = {
  authorization: '/oauth/authorize',
  registration: '/oauth/register',
  revocation: '/oauth/revoke',
  token: '/oauth/token',
};
export const GRANT_TYPES = ['authorization_code', 'refresh_token'];
export const AUTH_METHODS: ClientAuthMethod[] = [
  'none',
  'client_secret_basic',
  'client_secret_post',
  'private_key_jwt',
];

export function metadataAt(
  path: string,
  request: IncomingMessage,
  settings: CoreSettings,
): object | undefined {
  if (path === OF_SERVER) return serverMetadata(settings);
  const door = path.startsWith(OF_RESOURCE) && doorAt(path.slice(OF_RESOURCE.length) || MAIN_DOOR);
  // A bridge is described whether or not it exists, so that strangers learn no connector's name.
  if (!door) return undefined;
  return {
    resource: originOf(request, settings) + door,
    resource_name: 'Sluice',
    authorization_servers: [settings.publicUrl],
    scopes_supported: [SCOPE],
    bearer_methods_supported: ['header'],
  };
}

/** The parameters of a 401's challenge that lead a client to sign in. */
export function signInHints(
  door: string,
  request: IncomingMessage,
  settings: CoreSettings,
): string[] {
  const address = originOf(request, settings) + OF_RESOURCE + door;
  return [`resource_metadata="${address}"`, `scope="${SCOPE}"`];
}

function serverMetadata({ publicUrl, offline }: CoreSettings): object {
  return {
    issuer: publicUrl,
    ...Object.fromEntries(
      Object.entries(ENDPOINTS).map(([name, path]) => [`${name}_endpoint`, publicUrl + path]),
    ),
    scopes_supported: [SCOPE],
    response_types_supported: ['code'],
    response_modes_supported: ['query'],
    grant_types_supported: GRANT_TYPES,
    code_challenge_methods_supported: ['S256'],
    token_endpoint_auth_methods_supported: AUTH_METHODS,
    token_endpoint_auth_signing_alg_values_supported: ['RS256', 'PS256', 'ES256', 'EdDSA'],
    revocation_endpoint_auth_methods_supported: AUTH_METHODS,
    authorization_response_iss_parameter_supported: true,
    // A client that hears no registers instead, which needs no way out to the internet.
    client_id_metadata_document_supported: !offline,
  };
}

function originOf({ headers }: IncomingMessage, { publicUrl }: CoreSettings): string {
  const asked = URL.parse(`http://${headers.host}`);
  return asked && isOwnOrigin(asked, publicUrl) ? asked.origin : publicUrl;
}
