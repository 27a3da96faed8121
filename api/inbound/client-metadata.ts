import { type ClientMetadata, errors } from 'oidc-provider';

const MAX_NAME_LENGTH = 100;
const MAX_REDIRECTS = 10;
const MAX_METADATA_LENGTH = 8_192;

/** The rest is of no use here, and some of it would have Sluice fetch a stranger's address. */
const KEPT =
  /^(?:client_(?:id|id_issued_at|secret|secret_expires_at|name)|redirect_uris|jwks|jwks_uri|token_endpoint_auth_\w+)$/;

/** Brings what MCP clients really send to what Sluice serves, in place. RFC 7591 allows that. */
export function tidyMetadata(metadata: ClientMetadata): void {
  for (const key of Object.keys(metadata)) {
    if (!KEPT.test(key) || metadata[key] === null) Reflect.deleteProperty(metadata, key);
  }
  const { client_name: name, redirect_uris: redirects } = metadata;
  if (typeof name === 'string')
    metadata.client_name = name.trim().slice(0, MAX_NAME_LENGTH).toWellFormed() || undefined;
  if (!Array.isArray(redirects) || redirects.length === 0 || redirects.length > MAX_REDIRECTS)
    throw new errors.InvalidClientMetadata(
      `redirect_uris must list 1 to ${MAX_REDIRECTS} addresses`,
    );
  if (JSON.stringify(metadata).length > MAX_METADATA_LENGTH)
    throw new errors.InvalidClientMetadata('the metadata is larger than 8 KiB');

  // Few say that they are native. As such they may use any loopback port or a scheme of their own,
  // and no plain http elsewhere.
  const isWeb = redirects.every((uri) => /^https:/i.test(String(uri)));
  metadata.application_type = isWeb ? 'web' : 'native';
}
