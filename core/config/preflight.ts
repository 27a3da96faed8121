// What a file would do, worked out on a copy of the organization.
import pLimit from 'p-limit';
import { checkTimeout, storeDiscovery } from '../connectors/check.ts';
import { Credentials } from '../connectors/credentials.ts';
import type { Connector } from '../connectors/model.ts';
import { failedBy, type Probe, probe } from '../connectors/probe.ts';
import type { OAuthGrants } from '../oauth/grants.ts';
import { usesOAuth } from '../oauth/model.ts';
import { Draft } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { Outbound } from '../outbound/outbound.ts';
import type { TryLocal } from '../sandbox/trial.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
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

interface Surroundings {
  snapshot: Snapshot;
  vault: Vault;
  outbound: Outbound;
  tryLocal: TryLocal;
  /** Only a running Sluice has any. */
  grants?: OAuthGrants;
}

export async function rehearse(
  file: OrganizationFile,
  { snapshot, vault, outbound, grants, tryLocal }: Surroundings,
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
    const found = await reach(connector, credentials, { grants, tryLocal });
    if (found.ok) storeDiscovery(discoveries, connector, found);
    return [connector.id, found] as const;
  });
  return { changes, warnings, probes: new Map(probes), outcome: applied.after(discoveries.writes) };
}

/** Unlike a check, it never renews a token. */
async function reach(
  connector: Connector,
  credentials: Credentials,
  { grants, tryLocal }: Pick<Surroundings, 'grants' | 'tryLocal'>,
): Promise<Probe> {
  if (!connector.connection) return tryLocal(credentials.local.reveal(connector.stdio), connector);
  const grant = await grants?.read(connector);
  if (usesOAuth(connector) && !grant) {
    const message = 'Once the file is applied, authorize it in the console.';
    return failedBy(new UpstreamFailure('unauthorized', message, false));
  }
  return probe(credentials, credentials.reveal(connector.connection), {
    timeoutSeconds: checkTimeout(connector.timeoutSeconds),
    grant,
  });
}
