import type { z } from 'zod';
import type { Connector } from '../../core/connectors/model.ts';
import { automaticClientKind, redirectUriOf } from '../../core/oauth/client.ts';
import type { AuthorizationOffer } from '../../core/oauth/discovery.ts';
import { stateOf, usesOAuth } from '../../core/oauth/model.ts';
import type { Services } from '../../core/services.ts';
import type * as contract from '../contract/oauth.ts';

const timeView = (ms: number | undefined) => (ms === undefined ? null : new Date(ms).toISOString());

export async function offerView(
  { settings: { publicUrl } }: Services,
  offer: AuthorizationOffer,
): Promise<z.output<typeof contract.oauthOffer>> {
  return {
    issuer: offer.metadata.issuer,
    scope: offer.scope ?? null,
    dynamic_registration: offer.dynamicRegistration,
    client_id_metadata_documents: offer.clientIdMetadataDocuments,
    needs_own_app: !(await automaticClientKind(publicUrl, offer)),
    redirect_uri: redirectUriOf(publicUrl),
  };
}

export function oauthSettingsView({
  connection,
}: Connector): z.output<typeof contract.oauthSettings> | null {
  if (connection?.auth.kind !== 'oauth') return null;
  const { app, scope = null } = connection.auth;
  return { client_id: app?.clientId ?? null, client_secret: app?.secret ?? null, scope };
}

export async function authorizationView(
  { grants, organization }: Services,
  connector: Connector,
): Promise<z.output<typeof contract.authorization> | null> {
  if (!usesOAuth(connector)) return null;
  const grant = await grants.read(connector);
  const renewable = grant?.tokens.refresh !== undefined && !grant.expired;
  const person = grant && organization.snapshot.people.get(grant.authorizedBy);
  return {
    state: stateOf(grant),
    issuer: grant?.client?.metadata.issuer ?? null,
    client: grant?.client?.kind ?? null,
    scope: grant?.scope ?? null,
    missing_scope: grant?.missingScope ?? null,
    authorized_by: person?.name ?? grant?.authorizedBy ?? null,
    authorized_at: timeView(grant?.authorizedAt),
    expires_at: timeView(grant?.expiresAt),
    renews_at: renewable ? timeView(grant.renewAt) : null,
    renewable,
    error: grant?.error ?? null,
  };
}
