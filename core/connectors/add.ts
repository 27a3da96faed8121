import { connectorResource } from '../access/resources.ts';
import type { Draft } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { secretName, storeSecret } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import { storedAllows } from './allows.ts';
import type { ConnectionWithSecrets } from './connection-form.ts';
import type { Connection, Connector, LocalPackage } from './model.ts';

type Target = ({ connection: Connection } | { stdio: LocalPackage }) &
  Pick<ConnectionWithSecrets, 'secrets'>;

/** What a new connector has, wherever its server is. */
export interface ConnectorSettings extends Pick<Connector, 'scope' | 'timeoutSeconds' | 'allows'> {
  name: string;
}

/** Stores a connector that a person made, with its secrets and whatever `complete` adds, at once. */
export async function addConnector(
  services: Services,
  { name, scope, timeoutSeconds, allows = [] }: ConnectorSettings,
  target: Target,
  complete?: (draft: Draft, connector: Connector) => void,
): Promise<Connector> {
  const connector: Connector = {
    id: name,
    uid: newId(),
    source: 'console',
    createdAt: new Date().toISOString(),
    enabled: true,
    scope,
    timeoutSeconds,
    allows: storedAllows(allows),
    ...('stdio' in target ? { stdio: target.stdio } : { connection: target.connection }),
  };
  await services.organization.change((draft) => {
    draft.add('connectors', connector);
    replaceSecrets(draft, services.vault, name, target.secrets);
    complete?.(draft, connector);
    if (scope.kind === 'team') {
      const team = editable(draft.require('teams', scope.team));
      const allowance = [...new Set(team.allowance).add(connectorResource(name))];
      draft.put('teams', { ...team, allowance });
    }
  });
  return connector;
}

export function replaceSecrets(
  draft: Draft,
  vault: Vault,
  connector: string,
  secrets: ConnectionWithSecrets['secrets'],
): void {
  for (const secret of draft.before.secretsByConnector.all(connector))
    draft.remove('secrets', secret.id);
  for (const [reference, value] of secrets)
    storeSecret(draft, vault, { id: secretName(reference), connector, value });
}
