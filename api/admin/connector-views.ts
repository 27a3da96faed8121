import type { z } from 'zod';
import { agentsUsing } from '../../core/access/grants.ts';
import type { Health } from '../../core/connectors/health.ts';
import { hashInstructions } from '../../core/connectors/instructions.ts';
import type { Connector } from '../../core/connectors/model.ts';
import type { ConnectionError } from '../../core/connectors/probe.ts';
import { usesOAuth } from '../../core/oauth/model.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import type { Services } from '../../core/services.ts';
import { isMatched, stateOf } from '../../core/tools/model.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/connectors.ts';
import { authorizationView, oauthSettingsView } from './oauth-views.ts';
import { faultView, localPackageView } from './sandbox-views.ts';
import { toolView } from './tool-views.ts';

type Summary = z.output<typeof contract.connectorSummary>;
type Detail = z.output<typeof contract.connector>;

export function errorView({
  code,
  message,
  suggestsOAuth,
  sandbox,
}: ConnectionError): NonNullable<Detail['error']> {
  return { code, message, suggests_oauth: suggestsOAuth, sandbox: sandbox && faultView(sandbox) };
}

function statusOf(connector: Connector, health: Health | undefined): Summary['status'] {
  if (!connector.enabled) return 'disabled';
  if (!health) return 'unchecked';
  if (!health.error) return 'connected';
  return health.error.code === 'unauthorized' ? 'unauthorized' : 'failing';
}

function waitsFor(connector: Connector, health: Health | undefined): Summary['waits_for'] {
  if (connector.discovery) return null;
  const isRefused = !health || health.error?.code === 'unauthorized';
  return usesOAuth(connector) && isRefused ? 'authorization' : null;
}

export function summaryView(
  snapshot: Snapshot,
  connector: Connector,
  health: Health | undefined,
): Summary {
  const { scope } = connector;
  const tools = snapshot.toolsByConnector.all(connector.id);
  return {
    name: connector.id,
    source: connector.source,
    status: statusOf(connector, health),
    waits_for: waitsFor(connector, health),
    enabled: connector.enabled,
    scope: scope.kind,
    team: scope.kind === 'team' ? scope.team : null,
    owner: scope.kind === 'personal' ? scope.owner : null,
    server: connector.discovery?.server ?? null,
    eligible_tools: connector.enabled
      ? tools
          .filter(isMatched)
          .map((tool) => tool.name)
          .toSorted(compareNames)
      : [],
    tools_to_review: tools.filter(
      (tool) => stateOf(tool) === 'drift' || (tool.isNew && stateOf(tool) === 'undeclared'),
    ).length,
    discovered_at: health?.succeededAt?.toISOString() ?? null,
    error: health?.error ? errorView(health.error) : null,
    created_at: connector.createdAt,
  };
}

export async function connectorView(services: Services, name: string): Promise<Detail> {
  const { snapshot } = services.organization;
  const connector = rowOrNotFound(snapshot, 'connectors', name);
  const { connection, discovery } = connector;
  const health = (await services.health.of([connector])).get(connector.uid);
  return {
    ...summaryView(snapshot, connector, health),
    url: connection?.url ?? '',
    stdio: connector.stdio ? localPackageView(connector.stdio) : null,
    transport: connection?.transport ?? 'auto',
    auth: connection?.auth.kind ?? 'none',
    token: connection?.auth.kind === 'token' ? connection.auth.token : null,
    oauth: oauthSettingsView(connector),
    authorization: await authorizationView(services, connector),
    own_accounts: connection?.ownAccounts === true,
    headers: (connection?.headers ?? []).map((header) =>
      'secret' in header
        ? { name: header.name, value: header.secret, secret: true }
        : { ...header, secret: false },
    ),
    timeout_s: connector.timeoutSeconds,
    allows: connector.allows ?? [],
    protocol: discovery?.protocol ?? null,
    negotiated_transport: discovery?.transport ?? null,
    capabilities: discovery?.capabilities ?? [],
    instructions: {
      approved: connector.instructions ?? null,
      discovered: discovery?.instructions ?? null,
      declared_hash: connector.instructionsHash ?? null,
      discovered_hash: hashInstructions(discovery?.instructions),
    },
    checked_at: health?.checkedAt.toISOString() ?? null,
    used_by: agentsUsing(snapshot, connector)
      .map((agent) => agent.id)
      .toSorted(compareNames),
    tools: snapshot.toolsByConnector
      .all(name)
      .toSorted((a, b) => compareNames(a.name, b.name))
      .map(toolView),
  };
}
