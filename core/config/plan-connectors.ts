import { secretsOf } from '../connectors/credentials.ts';
import { forgetServer, replaceSecrets } from '../connectors/manage.ts';
import type { Connector } from '../connectors/model.ts';
import type { Draft } from '../organization/draft.ts';
import { newId } from '../storage/ids.ts';
import type { Declaration, Tool } from '../tools/model.ts';
import { putTool, withTools } from '../tools/reconcile.ts';
import type { Secret } from '../vault/secrets.ts';
import type { Place } from './place.ts';
import { type Planning, requireTeam, resolveReference } from './planning.ts';
import type { ConnectorEntry, ToolEntry } from './schema.ts';
import { addressOf, serverOf, type ServerWithSecrets, UNREVEALED } from './server.ts';

export function planConnector(planning: Planning, entry: ConnectorEntry, place: Place): void {
  const { draft, vault } = planning;
  const { id, team } = entry;
  const stored = draft.get('connectors', id);
  if (stored?.scope.kind === 'personal')
    return place.at('id').error(`${id} is someone's personal connector; choose another id.`);
  if (team !== undefined) requireTeam(planning, team, place.at('team'));

  const found = resolveServer(planning, entry, place);
  if (!found) return;
  const isSameServer = stored && addressOf(stored) === addressOf(found.server);
  if (entry.auth) keepAuthorization(planning, found, isSameServer ? stored : undefined, place);

  const { connection: _connection, stdio: _stdio, ...kept } = stored ?? {};
  draft.put('connectors', {
    uid: newId(),
    createdAt: new Date().toISOString(),
    ...kept,
    id,
    source: 'file',
    enabled: entry.enabled,
    scope: team === undefined ? { kind: 'organization' } : { kind: 'team', team },
    timeoutSeconds: entry.timeoutSeconds,
    rules: entry.rules.length > 0 ? entry.rules : undefined,
    instructions: isSameServer ? stored.instructions : undefined,
    ...found.server,
  });
  replaceSecrets(draft, vault, id, found.secrets);
  if (stored && !isSameServer) forgetServer(draft, id);
  declareTools(draft, entry);
}

function resolveServer(
  planning: Planning,
  entry: ConnectorEntry,
  place: Place,
): ServerWithSecrets | undefined {
  const address = addressOf(serverOf(entry, UNREVEALED).server);
  const wasEnteredHere = ({ connector = '' }: Secret) => {
    const holder = planning.draft.before.connectors.get(connector);
    return !!holder && holder.scope.kind !== 'personal' && addressOf(holder) === address;
  };
  return place.attempt(() =>
    serverOf(entry, (reference, path) =>
      resolveReference(planning, reference, place.at(...path), wasEnteredHere),
    ),
  );
}

/** Authorizing takes a person and a browser, so a file can only keep what one has given. */
function keepAuthorization(
  _planning: Planning,
  _found: ServerWithSecrets,
  _stored: Connector | undefined,
  place: Place,
): void {
  void secretsOf;
  place
    .at('auth')
    .error('No connector with this id and url uses OAuth; connect it in the console first.');
}

function declareTools(draft: Draft, connector: ConnectorEntry): void {
  const entries = new Map(connector.tools.map((entry) => [entry.name, entry]));
  for (const tool of withTools(draft, connector.id, [...entries.keys()])) {
    const entry = entries.get(tool.name);
    putTool(draft, {
      ...tool,
      declaration: entry && declarationOf(entry, tool),
      disabled: entry?.enabled === false || undefined,
      isNew: entry ? undefined : tool.isNew,
    });
  }
}

function declarationOf(entry: ToolEntry, { declaration }: Tool): Declaration {
  const { classification, schemaHash: hash } = entry;
  return {
    hash,
    definition: declaration?.hash === hash ? declaration.definition : undefined,
    classification,
    actionType: entry.actionType ?? (classification === 'action' ? 'sends_outside' : 'read'),
    approval: entry.approval,
    rules: entry.rules.length > 0 ? entry.rules : undefined,
    autoExecute: entry.autoExecute,
    costPerCallMicros: entry.costPerCallMicros,
    rateLimit: entry.rateLimit,
  };
}
