import type {
  AuthorizationServerMetadata,
  OAuthClientInformationMixed,
} from '@modelcontextprotocol/client';
import type { Connector } from '../connectors/model.ts';
import type { Trust } from '../outbound/address.ts';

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

/** The connector that an authorization is for, as it was when the authorization began. */
export interface Subject {
  /** Its uid. */
  _id: string;
  connector: string;
  serverUrl: string;
  appId?: string;
}

/** A person's consent that Sluice uses a server, and the tokens that it currently stands for. */
export interface Grant extends Subject, Issued {
  /** New each time that a person authorizes. */
  authorization: string;
  authorizedBy: string;
  authorizedAt: number;
  renewals: number;
  client: OAuthClient;
  scope?: string;
  /** What the server has since asked for. The next authorization requests it too. */
  missingScope?: string;
  /** Renewals that failed in a row. While there are any, `renewAt` is the next attempt. */
  failures: number;
  expired?: true;
  /** Why it expired, or why the last renewal failed. */
  error?: string;
  /** When its connector was found gone and the revocation first failed. */
  orphanedAt?: number;
  /** Set until Temporal has been told of it. */
  workflowOwed?: true;
}

export function subjectOf({ uid, id, connection }: Connector): Subject {
  const appId = connection?.auth.kind === 'oauth' ? connection.auth.app?.clientId : undefined;
  return { _id: uid, connector: id, serverUrl: connection?.url ?? '', appId };
}

export function usesOAuth(connector: Connector): boolean {
  return connector.connection?.auth.kind === 'oauth';
}

/** False once the connector is deleted, points elsewhere, or authenticates in another way. */
export function isFor(subject: Subject, connector: Connector | undefined): connector is Connector {
  const connection = connector?.connection;
  return (
    connector?.uid === subject._id &&
    connection?.url === subject.serverUrl &&
    connection.auth.kind === 'oauth' &&
    connection.auth.app?.clientId === subject.appId
  );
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
