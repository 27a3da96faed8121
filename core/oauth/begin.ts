// The first half of an authorization: up to the address at which a person gives their consent.
import { computeScopeUnion, startAuthorization } from '@modelcontextprotocol/client';
import type { ConnectionWithSecrets } from '../connectors/connection-form.ts';
import type { Connector } from '../connectors/model.ts';
import { type ConnectionError, probe } from '../connectors/probe.ts';
import { canonicalJson } from '../json/canonical.ts';
import { rowOrNotFound } from '../organization/draft.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { newToken } from '../vault/tokens.ts';
import { obtainClient, redirectUriOf } from './client.ts';
import { type AuthorizationOffer, describeAuthorization } from './discovery.ts';
import { OAuthFailure } from './failure.ts';
import { type Grant, type OAuthClient, subjectOf } from './model.ts';

const CHALLENGE_TIMEOUT_SECONDS = 15;
const MAX_STATE_LENGTH = 100;
const OWN_ACCOUNT = 'own';

/** What is settled with the authorization server before a person is sent there. */
export interface Introduction {
  client: OAuthClient;
  scope?: string;
}

/** Asks the server, with no token, how it wants to be authorized. */
export async function findOffer(
  { credentials, outbound }: Services,
  target: ConnectionWithSecrets,
  timeoutSeconds = CHALLENGE_TIMEOUT_SECONDS,
): Promise<
  { offer: AuthorizationOffer; error?: never } | { error: ConnectionError; offer?: never }
> {
  const failed = (code: ConnectionError['code'], message: string) => ({
    error: { code, message, suggestsOAuth: false },
  });
  const found = await probe(credentials, target, { timeoutSeconds });
  if (!found.ok && found.error.code !== 'unauthorized') return { error: found.error };
  try {
    const offer = await describeAuthorization(outbound, {
      url: credentials.prepare(target).endpoint.url,
      trust: target.connection.trust,
      challenge: found.ok ? undefined : found.challenge,
    });
    if (offer) return { offer };
  } catch (failure) {
    if (failure instanceof OAuthFailure) return failed(codeOf(failure), failure.message);
    throw failure;
  }
  const advice = found.ok ? 'It answers with no credential.' : 'Give it a token or headers.';
  return failed('unauthorized', `The server offers no OAuth. ${advice}`);
}

export async function introduce(
  services: Services,
  target: ConnectionWithSecrets,
  earlier?: Grant,
): Promise<Introduction> {
  const { auth } = target.connection;
  if (auth.kind !== 'oauth')
    throw Problem.conflict('not_oauth', 'The connector does not use OAuth.');
  const { offer, error } = await findOffer(services, target);
  if (error) throw new Problem(422, error.code, error.message);
  const { app } = auth;
  if (app?.secret && app.tokenEndpoint && app.tokenEndpoint !== offer.metadata.token_endpoint) {
    throw Problem.conflict(
      'token_endpoint_changed',
      `The server now names another token endpoint, at ${new URL(offer.metadata.token_endpoint).host}, and the client secret does not follow. Edit the connector and enter it again.`,
    );
  }

  const asked = auth.scope ?? computeScopeUnion(offer.scope, earlier?.scope, earlier?.missingScope);
  // Alone, offline_access would replace the server's default scopes with none.
  const asksOffline = asked && offer.metadata.scopes_supported?.includes('offline_access');
  const scope = asksOffline ? computeScopeUnion(asked, 'offline_access') : asked;
  const client = await obtainClient(services, offer, {
    app: app && {
      client_id: app.clientId,
      client_secret: app.secret && target.secrets.get(app.secret),
    },
    scope,
  }).catch(asProblem);
  return { client, scope };
}

/** @returns the address to open, which only `person` can bring to an end */
export async function invite(
  { grants, organization, settings }: Services,
  connector: Connector,
  { client, scope }: Introduction,
  person: string,
  subject = subjectOf(connector),
): Promise<string> {
  const { metadata, information, resource } = client;
  await organization.change((draft) => {
    const stored = draft.require('connectors', connector.id);
    const { connection } = stored;
    if (connection?.auth.kind !== 'oauth' || !connection.auth.app?.secret) return;
    if (canonicalJson(connection) !== canonicalJson(connector.connection)) return;
    const app = { ...connection.auth.app, tokenEndpoint: metadata.token_endpoint };
    const auth = { ...connection.auth, app };
    draft.put('connectors', { ...stored, stdio: undefined, connection: { ...connection, auth } });
  });

  // With these, even a callback that comes too late leads back to the page that it left from.
  const state = [connector.id, subject.person ? OWN_ACCOUNT : [], newToken()].flat().join('.');
  const redirectUri = redirectUriOf(settings.publicUrl);
  const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
    metadata,
    clientInformation: information,
    redirectUrl: redirectUri,
    scope,
    state,
    resource,
  });
  await grants.attempts.add(state, { subject, person, client, scope, codeVerifier, redirectUri });
  return authorizationUrl.href;
}

/** The grant that the connector has keeps working until the new one is there. */
export async function authorizeAgain(
  services: Services,
  name: string,
  person: string,
): Promise<string> {
  const { organization, credentials, grants } = services;
  const connector = rowOrNotFound(organization.snapshot, 'connectors', name);
  if (!connector.connection) throw Problem.conflict('not_oauth', 'A local server has no OAuth.');
  const target = credentials.reveal(connector.connection);
  const introduction = await introduce(services, target, await grants.read(connector));
  return invite(services, connector, introduction, person);
}

export function readState(state: string): { connector: string; isOwnAccount: boolean } {
  const [connector = '', kind] = state.slice(0, MAX_STATE_LENGTH).split('.').slice(0, -1);
  return { connector, isOwnAccount: kind === OWN_ACCOUNT };
}

function codeOf({ kind }: OAuthFailure): ConnectionError['code'] {
  return kind === 'outage' || kind === 'refused' ? 'unreachable' : 'protocol';
}

function asProblem(failure: unknown): never {
  if (!(failure instanceof OAuthFailure)) throw failure;
  const code = failure.kind === 'rejected' ? 'own_app_required' : codeOf(failure);
  throw new Problem(422, code, failure.message);
}
