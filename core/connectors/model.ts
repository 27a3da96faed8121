import type { Source } from '../organization/names.ts';
import type { Trust } from '../outbound/address.ts';
import type { Rule } from '../rules/model.ts';
import type { TransportName } from '../upstream/transport.ts';
import type { SecretReference } from '../vault/secrets.ts';

export const DEFAULT_TIMEOUT_SECONDS = 60;
export const MAX_TIMEOUT_SECONDS = 3_600;
export const MAX_IDLE_STOP_SECONDS = 30 * 24 * 3_600;
export const LOCAL_RUNNERS = ['npx', 'uvx', 'image'] as const;

export const SERVER_REQUEST_KINDS = ['sampling', 'roots'] as const;

export type ServerRequestKind = (typeof SERVER_REQUEST_KINDS)[number];

export type Header = { name: string; value: string } | { name: string; secret: SecretReference };

/** An OAuth app that someone registered with the vendor by hand. */
export interface OwnApp {
  clientId: string;
  secret?: SecretReference;
  /** The only place that the secret is sent. Set when the app is first used. */
  tokenEndpoint?: string;
}

export type Auth =
  | { kind: 'none' }
  | { kind: 'token'; token: SecretReference }
  | { kind: 'headers' }
  /** `scope` replaces the one that the server asks for. */
  | { kind: 'oauth'; app?: OwnApp; scope?: string };

/** How to reach a server. It holds references to secrets, never their values. */
export interface Connection {
  /** A secret inside the address stands as `{name}`, and is listed in `urlSecrets`. */
  url: string;
  urlSecrets: { name: string; secret: SecretReference }[];
  transport: TransportName | 'auto';
  auth: Auth;
  headers: Header[];
  /** Each person calls with an account of their own, and `auth` serves only discovery. */
  ownAccounts?: true;
  trust: Trust;
}

/** A server that runs from a package. Like a connection, it holds only references to secrets. */
export interface LocalPackage {
  runner: (typeof LOCAL_RUNNERS)[number];
  /** Pinned: `name@1.2.3` for npx, `name==1.2.3` for uvx, `name@sha256:…` for an image. */
  package: string;
  entry?: string;
  /** A secret inside one stands as `{name}`, and is listed in `argSecrets`. */
  args: string[];
  argSecrets: Connection['urlSecrets'];
  env: Header[];
  egress: string[];
  /** How long it runs without a call. Left out, it is never stopped. */
  idleStopSeconds?: number;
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
  /** Whether the server says when its tools change. */
  announcesChanges: boolean;
  instructions?: string;
}

export type RemoteConnector = ConnectorBase & { connection: Connection; stdio?: never };
export type LocalConnector = ConnectorBase & { stdio: LocalPackage; connection?: never };
export type Connector = RemoteConnector | LocalConnector;

interface ConnectorBase {
  id: string;
  /** New whenever the name comes to mean another server, so that nothing carries over to it. */
  uid: string;
  source: Source;
  createdAt: string;
  enabled: boolean;
  scope: Scope;
  timeoutSeconds: number;
  /** What its server may ask of an agent, besides input from a person. */
  allows?: ServerRequestKind[];
  rules?: Rule[];
  discovery?: Discovery;
  /** The server's instructions as a person approved them. Agents get these, never the live ones. */
  instructions?: string;
  /** The version of them that the file approves. With none, they are approved in the console. */
  instructionsHash?: string;
}
