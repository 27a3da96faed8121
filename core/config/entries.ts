// Stored rows as entries of a file. What is at its default is left out.
import { type Agent, DEFAULT_APPROVAL_WAIT_SECONDS, type Team } from '../access/model.ts';
import { hashInstructions } from '../connectors/instructions.ts';
import {
  type Connection,
  type Connector,
  DEFAULT_TIMEOUT_SECONDS,
  type Header,
  type LocalPackage,
} from '../connectors/model.ts';
import type { LanguageModel } from '../models/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { byId } from '../organization/table.ts';
import { type Declaration, defaultActionType, type Tool } from '../tools/model.ts';
import type { WrittenEntry, WrittenTool } from './schema.ts';

export function unlessEmpty<Value extends object>(value: Value | undefined): Value | undefined {
  return value && Object.keys(value).length > 0 ? value : undefined;
}

function unless<Value>(usual: Value, value: Value): Value | undefined {
  return value === usual ? undefined : value;
}

export function toolEntry({ name, disabled }: Tool, declaration: Declaration): WrittenTool {
  const { classification } = declaration;
  return {
    name,
    classification,
    schemaHash: declaration.hash,
    actionType: unless(defaultActionType(classification), declaration.actionType),
    approval: declaration.approval,
    autoExecute: declaration.autoExecute,
    costPerCallMicros: declaration.costPerCallMicros,
    rateLimit: declaration.rateLimit,
    enabled: disabled && false,
    rules: unlessEmpty(declaration.rules),
  };
}

export function connectorEntry(
  snapshot: Snapshot,
  connector: Connector,
): WrittenEntry<'connectors'> {
  const { id, scope } = connector;
  const tools = byId(snapshot.toolsByConnector.all(id)).flatMap((tool) =>
    tool.declaration ? toolEntry(tool, tool.declaration) : [],
  );
  return {
    id,
    ...(connector.connection ? remoteFields(connector.connection) : localFields(connector.stdio)),
    enabled: unless(true, connector.enabled),
    timeoutSeconds: unless(DEFAULT_TIMEOUT_SECONDS, connector.timeoutSeconds),
    allows: connector.allows,
    team: scope.kind === 'team' ? scope.team : undefined,
    instructionsHash: instructionsHashOf(connector),
    rules: unlessEmpty(connector.rules),
    tools: unlessEmpty(tools),
  };
}

/** What a file left to the console stays out, or applying the export would be a change. */
function instructionsHashOf({
  source,
  instructions,
  instructionsHash,
}: Connector): string | undefined {
  if (source === 'file') return instructionsHash;
  return instructions === undefined ? undefined : hashInstructions(instructions);
}

function remoteFields(connection: Connection): Partial<WrittenEntry<'connectors'>> {
  const { auth } = connection;
  return {
    url: connection.url,
    urlSecrets: byName(connection.urlSecrets),
    transport: unless('auto', connection.transport),
    token: auth.kind === 'token' ? { secret: auth.token } : undefined,
    oauth:
      auth.kind === 'oauth'
        ? {
            clientId: auth.app?.clientId,
            clientSecret: auth.app?.secret && { secret: auth.app.secret },
            scope: auth.scope,
          }
        : undefined,
    headers: byName(connection.headers),
    ownAccounts: connection.ownAccounts,
  };
}

function localFields(stdio: LocalPackage): Partial<WrittenEntry<'connectors'>> {
  return {
    stdio: {
      runner: stdio.runner,
      package: stdio.package,
      entry: stdio.entry,
      args: unlessEmpty(stdio.args),
      argSecrets: byName(stdio.argSecrets),
      env: byName(stdio.env),
      egress: unlessEmpty(stdio.egress),
      idleStopSeconds: stdio.idleStopSeconds,
    },
  };
}

function byName<Part extends Header>(
  parts: Part[],
): Record<string, Omit<Part, 'name'>> | undefined {
  return unlessEmpty(Object.fromEntries(parts.map(({ name, ...source }) => [name, source])));
}

export function teamEntry({ id, name, allowance, spendCap }: Team): WrittenEntry<'teams'> {
  return { id, name: unless(id, name), allowance, spendCap };
}

export function agentEntry(snapshot: Snapshot, agent: Agent): WrittenEntry<'agents'> {
  return {
    name: agent.id,
    team: agent.team,
    key: { stored: true },
    policy: agent.policy,
    owner: agent.owner && (snapshot.people.get(agent.owner)?.email ?? agent.owner),
    authority: unlessEmpty(agent.authority),
    approvalWaitSeconds: unless(DEFAULT_APPROVAL_WAIT_SECONDS, agent.approvalWaitSeconds),
    spendCap: agent.spendCap,
    rateLimit: agent.rateLimit,
    toolSearch: agent.toolSearch,
  };
}

export function modelEntry(model: LanguageModel): WrittenEntry<'models'> {
  const { id, baseUrl, upstreamModel, apiKey, microsPerMillionTokens, maxOutputTokens } = model;
  return {
    id,
    baseUrl,
    upstreamModel,
    apiKey: apiKey && { secret: apiKey },
    microsPerMillionTokens,
    maxOutputTokens,
  };
}
