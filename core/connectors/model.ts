import type { Source } from '../organization/names.ts';
import type { Trust } from '../outbound/address.ts';
import type { TransportName } from '../upstream/transport.ts';
import type { SecretReference } from '../vault/secrets.ts';

export const DEFAULT_TIMEOUT_SECONDS = 60;
export const MAX_TIMEOUT_SECONDS = 3_600;

export type Header = { name: string; value: string } | { name: string; secret: SecretReference };

export type Auth =
  { kind: 'none' } | { kind: 'token'; token: SecretReference } | { kind: 'headers' };

/** How to reach a server. It holds references to secrets, never their values. */
export interface Connection {
  /** A secret inside the address stands as `{name}`, and is listed in `urlSecrets`. */
  url: string;
  urlSecrets: { name: string; secret: SecretReference }[];
  transport: TransportName | 'auto';
  auth: Auth;
  headers: Header[];
  trust: Trust;
}

export type Scope =
  { kind: 'organization' } | { kind: 'team'; team: string } | { kind: 'personal'; owner: string };

/** What the last successful discovery found, besides the tools. */
export interface Discovery {
  transport: TransportName;
  protocol: string;
  flipsSlash: boolean;
  server: { name: string; version: string };
  capabilities: string[];
  instructions?: string;
}

export interface Connector {
  id: string;
  /** New whenever the name comes to mean another server, so that nothing carries over to it. */
  uid: string;
  source: Source;
  createdAt: string;
  enabled: boolean;
  scope: Scope;
  timeoutSeconds: number;
  connection: Connection;
  discovery?: Discovery;
  /** The server's instructions as a person approved them. Agents get these, never the live ones. */
  instructions?: string;
}
