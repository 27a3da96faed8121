import { agentsUsing } from '../access/grants.ts';
import { connectorOf } from '../access/resources.ts';
import { introduce, invite } from '../oauth/begin.ts';
import { usesOAuth } from '../oauth/model.ts';
import { type Draft, nameTaken } from '../organization/draft.ts';
import { editable } from '../organization/names.ts';
import type { Trust } from '../outbound/address.ts';
import { OWNER_ID } from '../people/model.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { reconcileTools } from '../tools/reconcile.ts';
import { approveTicked, type Tick } from '../tools/review.ts';
import { addConnector, type ConnectorSettings, replaceSecrets } from './add.ts';
import { storedAllows } from './allows.ts';
import { checkConnector, checkTimeout, storeDiscovery } from './check.ts';
import {
  type ConnectionForm,
  type ConnectionWithSecrets,
  readConnectionEdit,
  readConnectionForm,
} from './connection-form.ts';
import { reviewedInstructions } from './instructions.ts';
import { type LocalEdit, readLocalEdit } from './local-edit.ts';
import type { Connector } from './model.ts';
import { probe } from './probe.ts';

export interface NewConnector extends ConnectorSettings {
  form: ConnectionForm;
  trust: Trust;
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
  const { name, timeoutSeconds } = request;
  const target = readConnectionForm(name, request.form, request.trust);
  if (target.connection.auth.kind === 'oauth') return createWithOAuth(services, request, target);
  const found = await probe(services.credentials, target, {
    timeoutSeconds: checkTimeout(timeoutSeconds),
  });
  if (!found.ok) throw new Problem(422, found.error.code, found.error.message);

  const connector = await addConnector(services, request, target, (draft, added) => {
    storeDiscovery(draft, added, found);
    approveTicked(draft, name, found.tools, request.tools);
  });
  await services.health.note(connector);
  return connector;
}

async function createWithOAuth(
  services: Services,
  request: NewConnector,
  target: ConnectionWithSecrets,
): Promise<CreatedConnector> {
  if (request.tools?.length)
    throw Problem.invalid("An OAuth connector's tools are reviewed after it is authorized.");
  // Found out later, this would have cost a registration at the vendor.
  if (services.organization.snapshot.connectors.get(request.name))
    throw nameTaken('connectors', request.name);
  const introduction = await introduce(services, target);
  const connector = await addConnector(services, request, target);
  const authorizeUrl = await invite(services, connector, introduction, request.person ?? OWNER_ID);
  return { ...connector, authorizeUrl };
}

export interface ConnectorEdit {
  enabled?: boolean;
  timeoutSeconds?: number;
  allows?: Connector['allows'];
  form: Partial<ConnectionForm>;
  stdio?: LocalEdit;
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
  const needsCheck = await services.organization.change((draft) => {
    const connector = { ...draft.require('connectors', name) };
    // A file may leave instructions to the console, and nothing else.
    if (
      reconnects ||
      (edit.stdio ?? edit.enabled ?? edit.timeoutSeconds ?? edit.allows) !== undefined
    )
      editable(connector);
    connector.enabled = edit.enabled ?? connector.enabled;
    connector.timeoutSeconds = edit.timeoutSeconds ?? connector.timeoutSeconds;
    if (edit.allows) connector.allows = storedAllows(edit.allows);
    if (edit.instructionsHash !== undefined)
      connector.instructions = reviewedInstructions(connector, edit.instructionsHash);
    draft.put('connectors', connector);
    if (reconnects) reconnect(services, draft, connector, edit);
    return edit.stdio ? repackage(services, draft, connector, edit.stdio) : reconnects;
  });
  if (needsCheck) await checkConnector(services, name);
}

function reconnect(
  { credentials, vault }: Services,
  draft: Draft,
  connector: Connector,
  edit: ConnectorEdit,
): void {
  const stored = connector.connection;
  if (!stored) throw Problem.invalid('A local server has no address or headers to change.');
  const { connection, secrets, moves } = readConnectionEdit(
    connector.id,
    credentials.reveal(stored),
    edit,
  );
  replaceSecrets(draft, vault, connector.id, secrets);
  draft.put('connectors', { ...connector, stdio: undefined, connection });
  if (moves) forgetServer(draft, connector.id);
}

/** @returns whether its server starts anew */
function repackage(
  { credentials, vault }: Services,
  draft: Draft,
  connector: Connector,
  edit: LocalEdit,
): boolean {
  if (!connector.stdio) throw Problem.invalid('A remote server has no package to change.');
  const { stdio, secrets, moves, restarts } = readLocalEdit(
    connector.id,
    credentials.local.reveal(connector.stdio),
    edit,
  );
  replaceSecrets(draft, vault, connector.id, secrets);
  draft.put('connectors', { ...connector, stdio });
  if (moves) forgetServer(draft, connector.id);
  return restarts && connector.enabled;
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
  await forgetConnector(services, deleted);
}

/** Clears what a removed connector had outside the snapshot. Workers see to its sandbox themselves. */
export async function forgetConnector(services: Services, deleted: Connector): Promise<void> {
  await Promise.all([
    services.health.forget(deleted),
    services.catalog.setIcon(deleted.id, undefined),
    usesOAuth(deleted) && services.grants.tend(deleted.uid),
  ]);
}

export function removeConnector(draft: Draft, name: string): void {
  const isPersonal = draft.get('connectors', name)?.scope.kind === 'personal';
  draft.remove('connectors', name);
  for (const tool of draft.toolsOf(name)) draft.remove('tools', tool.id);
  for (const secret of draft.before.secretsByConnector.all(name))
    draft.remove('secrets', secret.id);
  // No allowance covers a personal connector, so a grant of its name is for another one.
  if (isPersonal) return;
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
