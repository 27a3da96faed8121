// What a file would do, worked out on a copy of the organization.
import pLimit from 'p-limit';
import { checkTimeout, storeDiscovery } from '../connectors/check.ts';
import { Credentials, NO_SANDBOX } from '../connectors/credentials.ts';
import type { Connector } from '../connectors/model.ts';
import { type Probe, probe } from '../connectors/probe.ts';
import { Draft } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Outbound } from '../outbound/outbound.ts';
import type { Vault } from '../vault/vault.ts';
import { CHECKS_AT_ONCE } from './apply.ts';
import { type Change, changesOf } from './changes.ts';
import type { OrganizationFile } from './file.ts';
import { planFile } from './plan.ts';

export interface Rehearsal {
  changes: Change[];
  warnings: string[];
  /** By connector. */
  probes: Map<string, Probe>;
  /** The organization once the file is applied and its connectors are checked. */
  outcome: Snapshot;
}

export async function rehearse(
  file: OrganizationFile,
  { snapshot, vault, outbound }: { snapshot: Snapshot; vault: Vault; outbound: Outbound },
): Promise<Rehearsal> {
  const plan = new Draft(snapshot);
  const { warnings } = planFile(plan, vault, file);
  const changes = changesOf(plan);
  const applied = snapshot.after(plan.writes);

  const credentials = new Credentials(applied, vault, outbound);
  const connectors = applied.connectors
    .all()
    .filter(({ source, enabled }) => source === 'file' && enabled);
  const discoveries = new Draft(applied);
  const probes = await pLimit(CHECKS_AT_ONCE).map(connectors, async (connector) => {
    const found = await reach(credentials, connector);
    if (found.ok) storeDiscovery(discoveries, connector, found);
    return [connector.id, found] as const;
  });
  return { changes, warnings, probes: new Map(probes), outcome: applied.after(discoveries.writes) };
}

async function reach(credentials: Credentials, connector: Connector): Promise<Probe> {
  if (!connector.connection)
    return { ok: false, error: { code: 'unreachable', message: NO_SANDBOX, suggestsOAuth: false } };
  return probe(credentials, credentials.reveal(connector.connection), {
    timeoutSeconds: checkTimeout(connector.timeoutSeconds),
  });
}
