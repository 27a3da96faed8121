import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import type { Auth, Connector, RemoteConnector } from '../connectors/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Trust } from '../outbound/address.ts';
import { managesConnector } from '../people/connectors.ts';
import { OWNER_ID } from '../people/model.ts';
import { newId } from '../storage/ids.ts';

export const CLIENT_KINDS = ['own_app', 'metadata_document', 'registered'] as const;
export const GRANT_STATES = ['none', 'active', 'retrying', 'expired'] as const;

export type ServerMetadata = AuthorizationServerMetadata & { revocation_endpoint?: string };
export type GrantState = (typeof GRANT_STATES)[number];

/**
 * Who Sluice is to one authorization server. Its endpoints are fixed when a person authorizes, so
 * no later change of metadata can send a token elsewhere.
 */
export interface OAuthClient {
  kind: (typeof CLIENT_KINDS)[number];
  information: OAuthClientInformationMixed;
  metadata: ServerMetadata;
  resource?: string;
  trust: Trust;
}

export interface Tokens {
  access: string;
  refresh?: string;
  /** Those of the last few renewals, which a server may still echo. */
  retired: string[];
}

/** What one answer of a token endpoint gives. Times are in milliseconds since 1970. */
export interface Issued {
  tokens: Tokens;
  expiresAt?: number;
  renewAt?: number;
}

/** What an authorization is for, as it was when the authorization began. */
export interface Subject {
  _id: string;
  connector: string;
  connectorUid: string;
  /** Whose own account it is. With nobody, it is the connector's. */
  person?: string;
  serverUrl: string;
  authKind: Auth['kind'];
  appId?: string;
}

/** A person's consent that Sluice uses a server, and the tokens that it currently stands for. */
export interface Grant extends Subject, Issued {
  /** New each time that a person authorizes. */
  authorization: string;
  authorizedBy: string;
  /** The admin token gave it, with no first owner who could have, so nobody's leaving ends it. */
  byOperator?: true;
  authorizedAt: number;
  renewals: number;
  /** None for a token that a person entered, which is neither renewed nor revoked. */
  client?: OAuthClient;
  scope?: string;
  /** What the server has since asked for. The next authorization requests it too. */
  missingScope?: string;
  /** Renewals that failed in a row. While there are any, `renewAt` is the next attempt. */
  failures: number;
  expired?: true;
  /** Why it expired, or why the last renewal failed. */
  error?: string;
  /** Set on a person's own account from a call that the server refused to one that it took. */
  refused?: true;
  /** Set by the person whose account it is. It is then kept only to be revoked. */
  disconnected?: true;
  /** When its connector was found gone and the revocation first failed. */
  orphanedAt?: number;
  /** When it was found that its giver no longer manages the connector. */
  suspendedAt?: number;
  /** Set until Temporal has been told of it. */
  workflowOwed?: true;
}

export function grantIdOf({ uid }: Connector, person: string | undefined): string {
  return person === undefined ? uid : `${uid}-${person}`;
}

export function subjectOf(connector: Connector, person?: string): Subject {
  const { uid, id, connection } = connector;
  return {
    _id: grantIdOf(connector, person),
    connector: id,
    connectorUid: uid,
    person,
    serverUrl: connection?.url ?? '',
    authKind: connection?.auth.kind ?? 'none',
    appId: appIdOf(connector),
  };
}

export function newGrant(
  subject: Subject,
  authorizedBy: string,
  fields: Issued & Pick<Grant, 'byOperator' | 'client' | 'scope'>,
): Grant {
  const fresh = { authorization: newId(), authorizedAt: Date.now(), renewals: 0, failures: 0 };
  return { ...subject, ...fields, ...fresh, authorizedBy };
}

export function usesOAuth(connector: Connector): boolean {
  return connector.connection?.auth.kind === 'oauth';
}

export function usesOwnAccounts(connector: Connector): boolean {
  return connector.connection?.ownAccounts === true;
}

/**
 * Nothing once the connector is deleted, points elsewhere or authenticates in another way, or the
 * person who gave it has disconnected it or could no longer give it.
 */
export function connectorServedBy(
  subject: Subject & Pick<Partial<Grant>, 'authorizedBy' | 'byOperator' | 'disconnected'>,
  snapshot: Snapshot,
): RemoteConnector | undefined {
  const connector = snapshot.connectors.get(subject.connector);
  if (!connector?.connection || subject.disconnected) return undefined;
  const { url, auth, ownAccounts } = connector.connection;
  const isSame =
    connector.uid === subject.connectorUid &&
    url === subject.serverUrl &&
    auth.kind === subject.authKind &&
    appIdOf(connector) === subject.appId;
  const isWanted =
    subject.person === undefined
      ? !hasLostItsGiver(subject, connector, snapshot)
      : ownAccounts && isPerson(snapshot, subject.person);
  return isSame && isWanted ? connector : undefined;
}

/**
 * A connector's authorization is most often of its giver's own account at the vendor. Someone who
 * no longer manages the connector can neither see who uses that account nor withdraw it.
 */
export function hasLostItsGiver(
  { authorizedBy, byOperator }: Pick<Partial<Grant>, 'authorizedBy' | 'byOperator'>,
  connector: Connector,
  { people }: Snapshot,
): boolean {
  if (authorizedBy === undefined || byOperator) return false;
  const giver = people.get(authorizedBy);
  return !giver || !managesConnector(giver, connector);
}

/** Whether it would serve again if its giver got the right back. */
export function isSuspended(grant: Grant, snapshot: Snapshot): boolean {
  return (
    !connectorServedBy(grant, snapshot) &&
    snapshot.people.get(grant.authorizedBy) !== undefined &&
    connectorServedBy({ ...grant, authorizedBy: undefined }, snapshot) !== undefined
  );
}

/** The admin token acts for the first owner before they have signed up. */
function isPerson({ people }: Snapshot, id: string): boolean {
  return people.get(id) !== undefined || (id === OWNER_ID && people.all().length === 0);
}

function appIdOf({ connection }: Connector): string | undefined {
  return connection?.auth.kind === 'oauth' ? connection.auth.app?.clientId : undefined;
}

export function hasSameTokens(one: Grant, other: Grant): boolean {
  return one.authorization === other.authorization && one.renewals === other.renewals;
}

export function isUsable({ expired, expiresAt = Infinity }: Grant): boolean {
  return !expired && Date.now() < expiresAt;
}

export function stateOf(grant: Grant | undefined): GrantState {
  if (!grant) return 'none';
  if (grant.expired) return 'expired';
  return grant.failures > 0 ? 'retrying' : 'active';
}
