import { agentsUsing } from '../access/grants.ts';
import { connectorOf, connectorResource } from '../access/resources.ts';
import { digestOf } from '../json/canonical.ts';
import type { Draft } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import type { Trust } from '../outbound/address.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { reconcileTools } from '../tools/reconcile.ts';
import { approveTicked, type Tick } from '../tools/review.ts';
import { secretName, storeSecret } from '../vault/secrets.ts';
import type { Vault } from '../vault/vault.ts';
import { checkConnector, checkTimeout, storeDiscovery } from './check.ts';
import {
  type ConnectionForm,
  type ConnectionWithSecrets,
  formOf,
  parseServerUrl,
  readConnectionForm,
} from './connection-form.ts';
import type { Connector, Scope } from './model.ts';
import { probe } from './probe.ts';

export interface NewConnector {
  name: string;
  form: ConnectionForm;
  trust: Trust;
  scope: Scope;
  timeoutSeconds: number;
  /** Left out, every tool that does not call itself destructive is approved. */
  tools?: Tick[];
  /** The id of the person who may finish an OAuth authorization. Left out, the owner's. */
  person?: string;
}

/** With OAuth it has no tools yet: they are discovered once someone has been to `authorizeUrl`. */
export type CreatedConnector = Connector & { authorizeUrl?: string };

export async function createConnector(
  services: Services,
  request: NewConnector,
): Promise<CreatedConnector> {
  const { name, scope, timeoutSeconds } = request;
  const target = readConnectionForm(name, request.form, request.trust);
  const found = await probe(services.credentials, target, {
    timeoutSeconds: checkTimeout(timeoutSeconds),
  });
  if (!found.ok) throw new Problem(422, found.error.code, found.error.message);

  const connector: Connector = {
    id: name,
    uid: newId(),
    source: 'console',
    createdAt: new Date().toISOString(),
    enabled: true,
    scope,
    timeoutSeconds,
    connection: target.connection,
    instructions: found.discovery.instructions,
  };
  await services.organization.change((draft) => {
    draft.add('connectors', connector);
    replaceSecrets(draft, services.vault, name, target.secrets);
    storeDiscovery(draft, connector, found);
    approveTicked(draft, name, found.tools, request.tools);
    if (scope.kind === 'team') {
      const team = editable(draft.require('teams', scope.team));
      draft.put('teams', {
        ...team,
        allowance: [...new Set(team.allowance).add(connectorResource(name))],
      });
    }
  });
  await services.health.note(connector);
  return connector;
}

export interface ConnectorEdit {
  enabled?: boolean;
  timeoutSeconds?: number;
  form: Partial<ConnectionForm>;
  /** The editor's, which counts only if the address changes. */
  trust: Trust;
  /** Approves the server's current instructions, if these are the ones that the reviewer saw. */
  instructionsHash?: string;
}

export async function editConnector(
  services: Services,
  name: string,
  edit: ConnectorEdit,
): Promise<void> {
  const reconnects = Object.keys(edit.form).length > 0;
  await services.organization.change((draft) => {
    const connector = { ...draft.require('connectors', name) };
    // A file cannot state instructions, so those alone are approved in the console.
    if (reconnects || edit.enabled !== undefined || edit.timeoutSeconds !== undefined)
      editable(connector);
    connector.enabled = edit.enabled ?? connector.enabled;
    connector.timeoutSeconds = edit.timeoutSeconds ?? connector.timeoutSeconds;
    if (edit.instructionsHash !== undefined) {
      if (edit.instructionsHash !== instructionsHash(connector)) {
        throw Problem.conflict(
          'instructions_changed',
          "The server's instructions changed since you read them.",
        );
      }
      connector.instructions = connector.discovery?.instructions;
    }
    draft.put('connectors', connector);
    if (reconnects) reconnect(services, draft, connector, edit);
  });
  if (reconnects) await checkConnector(services, name);
}

export function instructionsHash(connector: Connector): string {
  return digestOf(connector.discovery?.instructions ?? null);
}

function reconnect(
  { credentials, vault }: Services,
  draft: Draft,
  connector: Connector,
  edit: ConnectorEdit,
): void {
  const stored = connector.connection;
  if (!stored) throw Problem.invalid('A local server has no address or headers to change.');
  const form = { ...formOf(stored), ...edit.form };
  const moves = parseServerUrl(form.url).href !== parseServerUrl(stored.url).href;
  // A secret stays while its field is left empty, but never follows to another address.
  const { connection, secrets } = moves
    ? readConnectionForm(connector.id, form, edit.trust)
    : readConnectionForm(connector.id, form, stored.trust, credentials.reveal(stored).secrets);
  replaceSecrets(draft, vault, connector.id, secrets);
  draft.put('connectors', { ...connector, stdio: undefined, connection });
  if (moves) forgetServer(draft, connector.id);
}

/** For a name that now means another server: declarations stay, and wait for it to match them. */
export function forgetServer(draft: Draft, name: string): void {
  draft.put('connectors', {
    ...draft.require('connectors', name),
    uid: newId(),
    discovery: undefined,
  });
  reconcileTools(draft, draft.require('connectors', name), []);
}

export async function deleteConnector(services: Services, name: string): Promise<void> {
  const deleted = await services.organization.change((draft) => {
    const connector = editable(draft.require('connectors', name));
    const users = agentsUsing(draft.before, connector).map((agent) => agent.id);
    if (users.length > 0) throw Problem.inUse(`Connector "${name}"`, users);
    removeConnector(draft, name);
    return connector;
  });
  await services.health.forget(deleted);
}

export function removeConnector(draft: Draft, name: string): void {
  draft.remove('connectors', name);
  for (const tool of draft.toolsOf(name)) draft.remove('tools', tool.id);
  for (const secret of draft.before.secretsByConnector.all(name))
    draft.remove('secrets', secret.id);
  // A later connector of the same name must not inherit these grants.
  for (const { id } of draft.before.teams.all()) {
    const team = draft.get('teams', id);
    if (team)
      draft.put('teams', {
        ...team,
        allowance: team.allowance.filter((grant) => connectorOf(grant) !== name),
      });
  }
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
