import { storedAllows } from '../connectors/allows.ts';
import { appSecretOf } from '../connectors/connection-form.ts';
import { replaceSecrets } from '../connectors/add.ts';
import { approvedInstructions } from '../connectors/instructions.ts';
import { forgetServer } from '../connectors/manage.ts';
import type { Connector, OwnApp } from '../connectors/model.ts';
import type { Draft } from '../organization/draft.ts';
import { newId } from '../storage/ids.ts';
import { type Declaration, defaultActionType, type Tool } from '../tools/model.ts';
import { putTool, withTools } from '../tools/reconcile.ts';
import { type Secret, secretName } from '../vault/secrets.ts';
import type { Path } from './findings.ts';
import type { Place } from './place.ts';
import { type Planning, requireTeam, resolveReference } from './planning.ts';
import type { ConnectorEntry, ToolEntry } from './schema.ts';
import { addressOf, type Server, serverOf, type ServerWithSecrets, UNREVEALED } from './server.ts';

export function planConnector(planning: Planning, entry: ConnectorEntry, place: Place): void {
  const { draft, vault } = planning;
  const { id, team, instructionsHash } = entry;
  const stored = draft.get('connectors', id);
  if (stored?.scope.kind === 'personal')
    return place.at('id').error(`${id} is someone's personal connector; choose another id.`);
  if (team !== undefined) requireTeam(planning, team, place.at('team'));

  const found = resolveServer(planning, entry, place);
  if (!found) return;
  const isSameServer = stored && addressOf(stored) === addressOf(found.server);
  replaceSecrets(draft, vault, id, found.secrets);
  if (isSameServer) keepTokenEndpoint(draft, stored, found.server);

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
    allows: storedAllows(entry.allows ?? []),
    rules: entry.rules.length > 0 ? entry.rules : undefined,
    instructionsHash,
    instructions: isSameServer ? keptInstructions(stored, instructionsHash) : undefined,
    ...found.server,
  });
  if (stored && !isSameServer) forgetServer(draft, id);
  declareTools(draft, entry);
}

/** An approval that the file gave goes with its line. One from the console stays. */
function keptInstructions(stored: Connector, instructionsHash?: string): string | undefined {
  const isWithdrawn = stored.instructionsHash !== undefined && instructionsHash === undefined;
  return isWithdrawn ? undefined : approvedInstructions({ ...stored, instructionsHash });
}

function resolveServer(
  planning: Planning,
  entry: ConnectorEntry,
  place: Place,
): ServerWithSecrets | undefined {
  const address = addressOf(serverOf(entry, UNREVEALED).server);
  const wasEnteredFor = (path: Path, { id, connector = '' }: Secret) => {
    const holder = planning.draft.before.connectors.get(connector);
    if (!holder || holder.scope.kind === 'personal' || addressOf(holder) !== address) return false;
    // A client secret goes to the authorization server, and all others to the MCP server.
    return path[0] === 'oauth'
      ? id === secretName(appSecretOf(entry.id))
      : id !== secretName(appSecretOf(connector));
  };
  return place.attempt(() =>
    serverOf(entry, (reference, path) =>
      resolveReference(planning, reference, place.at(...path), (secret) =>
        wasEnteredFor(path, secret),
      ),
    ),
  );
}

/** A client secret stays tied to the endpoint that it was first sent to, until it is replaced. */
function keepTokenEndpoint(draft: Draft, stored: Connector, server: Server): void {
  const app = appOf(server);
  const name = secretName(appSecretOf(stored.id));
  const isSameSecret =
    draft.get('secrets', name)?.sealed === draft.before.secrets.get(name)?.sealed;
  if (app && isSameSecret) app.tokenEndpoint = appOf(stored)?.tokenEndpoint;
}

function appOf({ connection }: Server): OwnApp | undefined {
  return connection?.auth.kind === 'oauth' ? connection.auth.app : undefined;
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
    actionType: entry.actionType ?? defaultActionType(classification),
    approval: entry.approval,
    rules: entry.rules.length > 0 ? entry.rules : undefined,
    autoExecute: entry.autoExecute,
    costPerCallMicros: entry.costPerCallMicros,
    rateLimit: entry.rateLimit,
  };
}
