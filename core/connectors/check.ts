import { canonicalJson } from '../json/canonical.ts';
import { type Draft, rowOrNotFound } from '../organization/draft.ts';
import type { Services } from '../services.ts';
import { reconcileTools } from '../tools/reconcile.ts';
import { NO_SANDBOX } from './credentials.ts';
import type { Connector } from './model.ts';
import { type Found, type Probe, probe } from './probe.ts';

/** Calls may take an hour, but nobody waits that long for a list. */
const MAX_CHECK_SECONDS = 60;

export function checkTimeout(timeoutSeconds: number): number {
  return Math.min(timeoutSeconds, MAX_CHECK_SECONDS);
}

/** Discovers a connector again. A failure keeps the last good discovery. */
export async function checkConnector(services: Services, name: string): Promise<Probe> {
  const { organization, credentials, health } = services;
  await organization.catchUp();
  const checked = rowOrNotFound(organization.snapshot, 'connectors', name);
  const found: Probe = checked.connection
    ? await probe(credentials, credentials.reveal(checked.connection), {
        timeoutSeconds: checkTimeout(checked.timeoutSeconds),
      })
    : { ok: false, error: { code: 'unreachable', message: NO_SANDBOX, suggestsOAuth: false } };
  if (found.ok) {
    await organization.change((draft) => {
      const connector = draft.get('connectors', name);
      // What was found says nothing of a connector that was pointed elsewhere meanwhile.
      const isSame =
        connector && canonicalJson(connector.connection) === canonicalJson(checked.connection);
      if (isSame) storeDiscovery(draft, connector, found);
    });
  }
  await health.note(checked, found.ok ? undefined : found.error);
  return found;
}

export function storeDiscovery(draft: Draft, connector: Connector, found: Found): void {
  draft.put('connectors', { ...connector, discovery: found.discovery });
  reconcileTools(draft, connector, found.tools);
}
