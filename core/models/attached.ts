// The governed tools that a request puts before the model.
import { callableTools, mayCall } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import { EVERYTHING } from '../access/resources.ts';
import { parseJson } from '../json/parse.ts';
import { type JsonObject, objectOrEmpty, textOrNothing } from '../json/value.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import type { MatchedTool, Tool } from '../tools/model.ts';
import { type Dialect, objectsIn } from './dialects/dialect.ts';
import { ModelError } from './error.ts';
import type { Governed } from './run.ts';

export interface Attached {
  /** In a stable order, which keeps a model's prompt cache warm. */
  tools: MatchedTool[];
  /** Those that run inside the call, by public name. */
  automatic: Map<string, MatchedTool>;
  /** The ids that gave no tool, whether it is unknown or forbidden. */
  unavailable: string[];
}

interface Signature {
  description?: string;
  parameters: JsonObject;
}

/** Shared, or every open stream would hold its own copy of every attached schema. */
const signatures = new WeakMap<MatchedTool, Signature>();

/** A tool that is out of reach is left out, so that one which drifts does not stop every call. */
export function attachedTools(snapshot: Snapshot, agent: Agent, governed: Governed): Attached {
  const ids = new Set([...governed.attach, ...governed.autoExecute]);
  const found = new Map(ids.values().map((id) => [id, toolsOf(snapshot, agent, id)]));
  const named = (list: string[]) =>
    new Set([...new Set(list)].flatMap((id) => found.get(id) ?? []));
  const [attached, optedIn] = [named(governed.attach), named(governed.autoExecute)];
  const tools = [...attached].toSorted((a, b) => (a.publicName < b.publicName ? -1 : 1));
  const automatic = tools.filter((tool) => optedIn.has(tool) && tool.declaration.autoExecute);
  return {
    tools,
    automatic: new Map(automatic.map((tool) => [tool.publicName, tool])),
    unavailable: [...ids].filter((id) => !found.get(id)?.some((tool) => attached.has(tool))),
  };
}

/** The caller's own tools, then the attached ones. */
export function offeredTools(
  dialect: Dialect,
  request: JsonObject,
  tools: MatchedTool[],
): JsonObject[] {
  const own = objectsIn(request.tools);
  const names = new Set(
    own.map((tool) => objectOrEmpty(tool.function ?? tool.custom ?? tool).name),
  );
  const clash = tools.find(({ publicName }) => names.has(publicName));
  if (clash) {
    const message = `Your tool ${clash.publicName} has the name of an attached tool; rename it.`;
    throw new ModelError(400, 'tool_name_clash', message, { param: 'tools' });
  }
  const offers = tools.map((tool) => {
    const { description, parameters } = signatureOf(tool);
    return dialect.offer(tool.publicName, description, parameters);
  });
  return [...own, ...offers];
}

function signatureOf(tool: MatchedTool): Signature {
  let signature = signatures.get(tool);
  if (signature) return signature;
  const { description, title, inputSchema } = objectOrEmpty(parseJson(tool.declaration.definition));
  // MCP lets a tool with no arguments leave out `properties`, and OpenAI does not.
  const parameters = { properties: {}, ...objectOrEmpty(inputSchema) };
  signature = { description: textOrNothing(description ?? title), parameters };
  signatures.set(tool, signature);
  return signature;
}

function toolsOf(snapshot: Snapshot, agent: Agent, resource: string): MatchedTool[] {
  if (resource === EVERYTHING) return callableTools(snapshot, agent);
  return membersOf(snapshot, resource).filter((tool) => mayCall(snapshot, agent, tool));
}

function membersOf({ tools, toolsByConnector, toolSets }: Snapshot, resource: string): Tool[] {
  const [, kind, id = ''] = /^(\w+):(.*)$/s.exec(resource) ?? [];
  if (kind === 'connector') return toolsByConnector.all(id);
  const ids = kind === 'tool' ? [id] : kind === 'toolset' ? toolSets.get(id)?.tools : [];
  return ids?.flatMap((toolId) => tools.get(toolId) ?? []) ?? [];
}
