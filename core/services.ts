import type { Logger } from 'pino';
import type { ApprovalStore } from './approvals/store.ts';
import type { Capture } from './capture/capture.ts';
import type { Catalog, CatalogWorkflows } from './catalog/catalog.ts';
import type { Credentials } from './connectors/credentials.ts';
import type { ConnectorHealth } from './connectors/health.ts';
import type { ClientStore } from './inbound/store.ts';
import type { ClientTokens } from './inbound/tokens.ts';
import type { RateLimits } from './limits/rate-limits.ts';
import type { Runs } from './models/runs.ts';
import type { Deliveries } from './notices/deliveries.ts';
import type { OAuthGrants, OAuthWorkflows } from './oauth/grants.ts';
import type { Rollups } from './observe/rollups.ts';
import type { Organization } from './organization/organization.ts';
import type { Presence } from './organization/presence.ts';
import type { Network } from './outbound/address.ts';
import type { Outbound } from './outbound/outbound.ts';
import type { Sessions } from './people/sessions.ts';
import type { Recorder } from './records/recorder.ts';
import type { Records } from './records/records.ts';
import type { ToolSearch } from './search/tool-search.ts';
import type { AgentSessions } from './relay/agent-sessions.ts';
import type { Relay } from './relay/relay.ts';
import type { Sandboxes, SandboxWorkflows } from './sandbox/sandboxes.ts';
import type { Screener } from './screening/screener.ts';
import type { Spend } from './spend/spend.ts';
import type { Database } from './storage/database.ts';
import type { Telemetry } from './telemetry/telemetry.ts';
import type { Trail } from './trail/trail.ts';
import type { SessionPool } from './upstream/session-pool.ts';
import type { Keyring } from './vault/keyring.ts';
import type { Payloads } from './vault/payloads.ts';
import type { Vault } from './vault/vault.ts';

export interface CoreSettings {
  /** With no closing slash. */
  publicUrl: string;
  adminToken?: string;
  /** The proxies whose `X-Forwarded-For` is believed. */
  trustedProxies: Network[];
  /** Whether only the organization's file may declare tools. */
  filesOnly: boolean;
  /** Whether Sluice fetches nothing of its own accord. */
  offline: boolean;
  approvalExpiryMs: number;
  /** How long the same call, sent again, collects an outcome that was not delivered. */
  approvalCollectMs: number;
  /** How long before a request expires its reminder is sent. */
  approvalReminderMs: number;
  pendingApprovalsPerAgent: number;
  /** How long the access token of a client that signed in lives. */
  clientTokenSeconds: number;
  /** How long calls are kept. Left out, for ever. */
  retentionDays?: number;
}

/** What the domain asks of Temporal. */
export interface Workflows extends CatalogWorkflows, OAuthWorkflows, SandboxWorkflows {
  /** Starts the approval's workflow if it has none, and tells it to look again. */
  lookAtApproval(id: string, summary: string): Promise<void>;
  /** Has the connector checked, once however many ask at the same time. */
  checkConnector(name: string): Promise<void>;
}

/** What the features are built on. */
export interface Foundation {
  settings: CoreSettings;
  log: Logger;
  /** Aborts when the process begins to shut down. */
  stopping: AbortSignal;
  database: Database;
  vault: Vault;
  keyring: Keyring;
  payloads: Payloads;
  organization: Organization;
  trail: Trail;
  presence: Presence;
  relay: Relay;
  agentSessions: AgentSessions;
  sessions: Sessions;
  outbound: Outbound;
  credentials: Credentials;
  upstreams: SessionPool;
  health: ConnectorHealth;
  recorder: Recorder;
  records: Records;
  rollups: Rollups;
  telemetry: Telemetry;
  approvals: ApprovalStore;
  workflows: Workflows;
}

/** All that the domain's functions work with. `cli/services.ts` wires it. */
export interface Services extends Foundation {
  capture: Capture;
  catalog: Catalog;
  clientStore: ClientStore;
  clientTokens: ClientTokens;
  deliveries: Deliveries;
  grants: OAuthGrants;
  rateLimits: RateLimits;
  runs: Runs;
  sandboxes: Sandboxes;
  screener: Screener;
  spend: Spend;
  toolSearch: ToolSearch;
}
