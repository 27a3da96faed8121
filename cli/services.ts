import { setMaxListeners } from 'node:events';
import type { Logger } from 'pino';
import { ApprovalStore } from '../core/approvals/store.ts';
import { Capture } from '../core/capture/capture.ts';
import { Credentials } from '../core/connectors/credentials.ts';
import { ConnectorHealth } from '../core/connectors/health.ts';
import { ClientStore } from '../core/inbound/store.ts';
import { ClientTokens } from '../core/inbound/tokens.ts';
import { RateLimits } from '../core/limits/rate-limits.ts';
import { Runs } from '../core/models/runs.ts';
import { Deliveries } from '../core/notices/deliveries.ts';
import { OAuthGrants } from '../core/oauth/grants.ts';
import { Rollups } from '../core/observe/rollups.ts';
import { Organization } from '../core/organization/organization.ts';
import { Presence } from '../core/organization/presence.ts';
import { OrganizationStore } from '../core/organization/store.ts';
import { Outbound } from '../core/outbound/outbound.ts';
import { Sessions } from '../core/people/sessions.ts';
import { Recorder } from '../core/records/recorder.ts';
import { Records } from '../core/records/records.ts';
import { ToolSearch } from '../core/search/tool-search.ts';
import { AgentSessions } from '../core/relay/agent-sessions.ts';
import { Relay } from '../core/relay/relay.ts';
import type { Foundation, Services, Workflows } from '../core/services.ts';
import { Screener } from '../core/screening/screener.ts';
import { Spend } from '../core/spend/spend.ts';
import { openDatabase } from '../core/storage/database.ts';
import { migrate } from '../core/storage/migrations.ts';
import { Telemetry } from '../core/telemetry/telemetry.ts';
import { Trail } from '../core/trail/trail.ts';
import { SessionPool } from '../core/upstream/session-pool.ts';
import { SharedSessions } from '../core/upstream/shared-sessions.ts';
import { Keyring } from '../core/vault/keyring.ts';
import { Payloads } from '../core/vault/payloads.ts';
import { createCatalog } from './catalog.ts';
import { secretKeysOf } from './embedded/secret-keys.ts';
import { createSandboxes } from './sandboxes.ts';
import type { Settings } from './settings.ts';

interface Wiring {
  settings: Settings;
  log: Logger;
  mongoUri: string;
  workflows: Workflows;
  stopping: AbortSignal;
}

/** The one place where the domain is put together. `stack` takes it apart again. */
export async function createServices(
  wiring: Wiring,
  stack: AsyncDisposableStack,
): Promise<Services> {
  const { settings, log, workflows, stopping } = wiring;
  setMaxListeners(0, stopping);
  const database = await openDatabase(wiring.mongoUri, log);
  stack.defer(() => database.close());
  const keyring = await Keyring.unlock(database, (isNew) => secretKeysOf(settings, isNew));
  const { vault } = keyring;
  await migrate(database);

  const trail = new Trail(database, log);
  stack.defer(() => trail.flush());
  const organization = new Organization(new OrganizationStore(database), trail, {
    filesOnly: settings.SLUICE_FILES_ONLY,
  });
  const outbound = new Outbound(settings.SLUICE_TRUSTED_NETWORKS);
  const relay = new Relay(database, vault, log);
  const rollups = new Rollups(database);
  const foundation: Foundation = {
    settings: {
      publicUrl: settings.SLUICE_PUBLIC_URL,
      adminToken: settings.SLUICE_ADMIN_TOKEN,
      trustedProxies: settings.SLUICE_TRUSTED_PROXIES,
      offline: settings.SLUICE_OFFLINE,
      filesOnly: settings.SLUICE_FILES_ONLY,
      approvalExpiryMs: settings.SLUICE_APPROVAL_EXPIRY_S * 1000,
      approvalCollectMs: settings.SLUICE_APPROVAL_COLLECT_S * 1000,
      approvalReminderMs: settings.SLUICE_APPROVAL_REMINDER_S * 1000,
      pendingApprovalsPerAgent: settings.SLUICE_APPROVALS_PER_AGENT,
      clientTokenSeconds: Math.ceil(settings.SLUICE_CLIENT_TOKEN_S),
      retentionDays: settings.SLUICE_RETENTION_DAYS || undefined,
    },
    log,
    stopping,
    database,
    vault,
    keyring,
    organization,
    trail,
    outbound,
    workflows,
    payloads: new Payloads(database, vault),
    presence: new Presence(database, organization),
    sessions: new Sessions(database, organization),
    relay,
    agentSessions: new AgentSessions(database, vault, relay),
    credentials: new Credentials(organization.snapshot, vault, outbound),
    upstreams: new SessionPool(new SharedSessions(database, vault, relay)),
    health: new ConnectorHealth(database),
    recorder: new Recorder(database, vault, log),
    records: new Records(database, rollups),
    rollups,
    telemetry: new Telemetry(),
    approvals: new ApprovalStore(database),
  };
  const services: Services = {
    ...foundation,
    capture: new Capture(foundation),
    catalog: createCatalog(foundation, settings),
    clientStore: new ClientStore(database, vault),
    clientTokens: new ClientTokens(foundation),
    deliveries: new Deliveries(database),
    grants: new OAuthGrants(foundation),
    rateLimits: new RateLimits(foundation),
    runs: new Runs(foundation),
    sandboxes: createSandboxes(foundation, settings),
    screener: stack.adopt(new Screener(), (screener) => screener.close()),
    spend: new Spend(foundation),
    toolSearch: new ToolSearch(organization.snapshot),
  };
  await Promise.all(Object.values(database.models).map((model) => model.createIndexes()));
  await Promise.all([organization.catchUp(), services.agentSessions.load()]);

  organization.on('changed', () => services.upstreams.prune());

  const following = new AbortController();
  keyring.follow(services.presence.processId, following.signal);
  organization.follow(following.signal);
  services.approvals.follow(following.signal);
  relay.follow(following.signal);
  stack.defer(async () => {
    following.abort();
    await services.sandboxes.close();
    services.upstreams.close();
    await outbound.close();
  });
  return services;
}
