// Who may call what. Listing and calling both ask here, so they cannot disagree.
import type { Connector } from '../connectors/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import {
  approvalOf,
  type Declaration,
  isMatched,
  type MatchedTool,
  type Tool,
} from '../tools/model.ts';
import type { Agent } from './model.ts';
import { connectorOf, connectorResource, EVERYTHING, toolResource } from './resources.ts';

/** A list of resource ids, with its tool sets expanded. */
interface Grant {
  revision: number;
  resources: Set<string>;
  /** Those that it reaches at all, if only by one tool. */
  connectors: Set<string | undefined>;
}

/** The conditions of access, in the order in which they are asked. */
export type Barrier = 'connector_disabled' | 'tool_state' | 'scope' | 'allowance' | 'policy';

const NO_RESOURCES: string[] = [];
const grants = new WeakMap<Snapshot, WeakMap<string[], Grant>>();

function grantOf(snapshot: Snapshot, list: string[]): Grant {
  let known = grants.get(snapshot);
  if (!known) grants.set(snapshot, (known = new WeakMap()));
  let grant = known.get(list);
  if (grant?.revision !== snapshot.revision) {
    const resources = list.flatMap((entry) =>
      entry.startsWith('toolset:')
        ? (snapshot.toolSets.get(entry.slice('toolset:'.length))?.tools.map(toolResource) ?? [])
        : entry,
    );
    grant = {
      revision: snapshot.revision,
      resources: new Set(resources),
      connectors: new Set(resources.map(connectorOf)),
    };
    known.set(list, grant);
  }
  return grant;
}

function isInScope(agent: Agent, { scope }: Connector): boolean {
  if (scope.kind === 'team') return scope.team === agent.team;
  return scope.kind === 'organization' || scope.owner === agent.owner;
}

function grantBarrier(
  snapshot: Snapshot,
  agent: Agent,
  connector: Connector,
  covers: (grant: Grant) => boolean,
): Barrier | undefined {
  if (!isInScope(agent, connector)) return 'scope';
  const allowance = snapshot.teams.get(agent.team)?.allowance ?? NO_RESOURCES;
  if (connector.scope.kind !== 'personal' && !covers(grantOf(snapshot, allowance)))
    return 'allowance';
  const policy = grantOf(snapshot, agent.policy);
  return policy.resources.has(EVERYTHING) || covers(policy) ? undefined : 'policy';
}

/** @returns the first condition that keeps the agent from the tool, if one does */
export function barrierTo(snapshot: Snapshot, agent: Agent, tool: Tool): Barrier | undefined {
  const connector = snapshot.connectors.get(tool.connector);
  if (!connector?.enabled) return 'connector_disabled';
  if (!isMatched(tool)) return 'tool_state';
  return grantBarrier(
    snapshot,
    agent,
    connector,
    ({ resources }) =>
      resources.has(connectorResource(connector.id)) || resources.has(toolResource(tool.id)),
  );
}

export function mayCall(snapshot: Snapshot, agent: Agent, tool: Tool): tool is MatchedTool {
  return barrierTo(snapshot, agent, tool) === undefined;
}

/** Whether the agent may use the connector's prompts, resources and completions too. */
export function hasWholeConnector(snapshot: Snapshot, agent: Agent, connector: Connector): boolean {
  const whole = connectorResource(connector.id);
  return (
    connector.enabled &&
    !grantBarrier(snapshot, agent, connector, ({ resources }) => resources.has(whole))
  );
}

/** Whether the agent is granted any part of the connector, whatever state its tools are in. */
export function reaches(snapshot: Snapshot, agent: Agent, connector: Connector): boolean {
  return !grantBarrier(snapshot, agent, connector, ({ connectors }) =>
    connectors.has(connector.id),
  );
}

export function agentsUsing(snapshot: Snapshot, connector: Connector): Agent[] {
  return snapshot.agents
    .all()
    .filter(
      (agent) =>
        grantOf(snapshot, agent.policy).connectors.has(connector.id) ||
        reaches(snapshot, agent, connector),
    );
}

/** In a stable order, which keeps a model's prompt cache warm. */
export function callableTools(
  snapshot: Snapshot,
  agent: Agent,
  connectors = snapshot.connectors.all(),
): MatchedTool[] {
  return connectors
    .filter((connector) => reaches(snapshot, agent, connector))
    .flatMap((connector) => snapshot.toolsByConnector.all(connector.id))
    .filter((tool) => mayCall(snapshot, agent, tool))
    .toSorted((a, b) => (a.publicName < b.publicName ? -1 : 1));
}

/** What happens when the agent calls a tool that it may call. */
export function verdictOn(agent: Agent, declaration: Declaration): 'allow' | 'approve' | 'deny' {
  const authority = agent.authority[declaration.actionType] ?? 'allow';
  return authority === 'allow' && approvalOf(declaration) === 'required' ? 'approve' : authority;
}
