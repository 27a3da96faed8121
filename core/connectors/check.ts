import { canonicalJson } from '../json/canonical.ts';
import { usesOAuth } from '../oauth/model.ts';
import { type Draft, rowOrNotFound } from '../organization/draft.ts';
import { probeRunning } from '../sandbox/reach.ts';
import type { Services } from '../services.ts';
import { reconcileTools } from '../tools/reconcile.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
import { approvedInstructions } from './instructions.ts';
import type { Connector } from './model.ts';
import { failedBy, type Found, type Probe, probe } from './probe.ts';

/** Calls may take an hour, but nobody waits that long for a list. */
const MAX_CHECK_SECONDS = 60;

export function checkTimeout(timeoutSeconds: number): number {
  return Math.min(timeoutSeconds, MAX_CHECK_SECONDS);
}

/** Discovers a connector again. A failure keeps the last good discovery. */
export async function checkConnector(services: Services, name: string): Promise<Probe> {
  const { organization, health } = services;
  await organization.catchUp();
  const checked = rowOrNotFound(organization.snapshot, 'connectors', name);
  const found = await probeStored(services, checked).catch((failure: unknown) => {
    if (failure instanceof UpstreamFailure) return failedBy(failure);
    throw failure;
  });
  if (found.ok) {
    await organization.change((draft) => {
      const connector = draft.get('connectors', name);
      // What was found says nothing of a connector that was pointed elsewhere meanwhile.
      const isSame = connector && serverOf(connector) === serverOf(checked);
      if (isSame) storeDiscovery(draft, connector, found, services.settings);
    });
  }
  await health.note(checked, found.ok ? undefined : found.error);
  return found;
}

function serverOf({ connection, stdio }: Connector): string {
  return canonicalJson(connection ?? { ...stdio, idleStopSeconds: undefined });
}

async function probeStored(services: Services, connector: Connector): Promise<Probe> {
  const { credentials, grants } = services;
  const timeoutSeconds = checkTimeout(connector.timeoutSeconds);
  if (!connector.connection) return probeRunning(services, connector, timeoutSeconds);
  const target = credentials.reveal(connector.connection);
  if (!usesOAuth(connector)) return probe(credentials, target, { timeoutSeconds });

  // Someone may have authorized it a moment ago, on another replica.
  await grants.read(connector);
  const grant = await grants.usable(connector, { insists: true });
  const found = await probe(credentials, target, { timeoutSeconds, grant });
  if (found.ok) return found;
  if (!found.refusesCredential) {
    await grants.noteMissingScope(grant, found.challenge);
    return found;
  }
  const renewed = await grants.replace(connector, grant, { insists: true });
  return renewed ? probe(credentials, target, { timeoutSeconds, grant: renewed }) : found;
}

export function storeDiscovery(
  draft: Draft,
  connector: Connector,
  found: Found,
  { filesOnly = false } = {},
): void {
  const { discovery } = found;
  // In the console they are read with the first tools. Tools that a file declares, or that were
  // approved for an earlier server, would carry them to agents unread.
  const isFirstReview =
    !filesOnly &&
    !connector.discovery &&
    connector.source === 'console' &&
    !draft.toolsOf(connector.id).some((tool) => tool.declaration);
  const instructions = isFirstReview
    ? discovery.instructions
    : approvedInstructions({ ...connector, discovery });
  draft.put('connectors', { ...connector, instructions, discovery });
  reconcileTools(draft, connector, found.tools);
}
