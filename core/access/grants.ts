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
  toolSetsVersion: number;
  resources: Set<string>;
  /** Those that it reaches at all, if only by one tool. */
  connectors: Set<string | undefined>;
}

type Covers = (grant: Grant) => boolean;

const GRANT_BARRIERS = ['scope', 'allowance', 'policy'] as const;

/** The conditions of access, in the order in which they are asked. */
export const BARRIERS = ['connector_disabled', 'tool_state', ...GRANT_BARRIERS] as const;

export type Barrier = (typeof BARRIERS)[number];

const NO_RESOURCES: string[] = [];
/** The commonest policy. All agents that have it share one grant. */
const ONLY_EVERYTHING = [EVERYTHING];
const grants = new WeakMap<Snapshot, WeakMap<string[], Grant>>();

function expand(snapshot: Snapshot, list: string[]): Grant {
  const resources = list.flatMap((entry) =>
    entry.startsWith('toolset:')
      ? (snapshot.toolSets.get(entry.slice('toolset:'.length))?.tools.map(toolResource) ?? [])
      : entry,
  );
  return {
    toolSetsVersion: snapshot.toolSets.version,
    resources: new Set(resources),
    connectors: new Set(resources.map(connectorOf)),
  };
}

function grantOf(snapshot: Snapshot, given: string[]): Grant {
  const list = given.length === 1 && given[0] === EVERYTHING ? ONLY_EVERYTHING : given;
  let known = grants.get(snapshot);
  if (!known) grants.set(snapshot, (known = new WeakMap()));
  let grant = known.get(list);
  if (grant?.toolSetsVersion !== snapshot.toolSets.version)
    known.set(list, (grant = expand(snapshot, list)));
  return grant;
}

function coversTool(tool: Tool): Covers {
  return ({ resources }) =>
    resources.has(connectorResource(tool.connector)) || resources.has(toolResource(tool.id));
}

function isInScope(agent: Agent, { scope }: Connector): boolean {
  if (scope.kind === 'team') return scope.team === agent.team;
  return scope.kind === 'organization' || scope.owner === agent.owner;
}

function clearsGrant(
  barrier: (typeof GRANT_BARRIERS)[number],
  snapshot: Snapshot,
  agent: Agent,
  connector: Connector,
  covers: Covers,
): boolean {
  if (barrier === 'scope') return isInScope(agent, connector);
  if (barrier === 'allowance') {
    const allowance = snapshot.teams.get(agent.team)?.allowance ?? NO_RESOURCES;
    return connector.scope.kind === 'personal' || covers(grantOf(snapshot, allowance));
  }
  const policy = grantOf(snapshot, agent.policy);
  return policy.resources.has(EVERYTHING) || covers(policy);
}

function isGranted(
  snapshot: Snapshot,
  agent: Agent,
  connector: Connector,
  covers: Covers,
): boolean {
  return GRANT_BARRIERS.every((barrier) =>
    clearsGrant(barrier, snapshot, agent, connector, covers),
  );
}

/** Whether this one condition holds, whatever the others say. */
export function clears(barrier: Barrier, snapshot: Snapshot, agent: Agent, tool: Tool): boolean {
  if (barrier === 'tool_state') return isMatched(tool);
  const connector = snapshot.connectors.get(tool.connector);
  if (!connector) return false;
  return barrier === 'connector_disabled'
    ? connector.enabled
    : clearsGrant(barrier, snapshot, agent, connector, coversTool(tool));
}

/** @returns the first condition that keeps the agent from the tool, if one does */
export function barrierTo(snapshot: Snapshot, agent: Agent, tool: Tool): Barrier | undefined {
  return BARRIERS.find((barrier) => !clears(barrier, snapshot, agent, tool));
}

/** The entries of an allowance or a policy that grant the tool. */
export function entriesGranting(snapshot: Snapshot, list: string[], tool: Tool): string[] {
  const covers = coversTool(tool);
  return list.filter((entry) => entry === EVERYTHING || covers(expand(snapshot, [entry])));
}

/** Whether any agent at all could be granted it. */
export function isEligible(snapshot: Snapshot, tool: Tool): tool is MatchedTool {
  return isMatched(tool) && snapshot.connectors.get(tool.connector)?.enabled === true;
}

export function mayCall(snapshot: Snapshot, agent: Agent, tool: Tool): tool is MatchedTool {
  return barrierTo(snapshot, agent, tool) === undefined;
}

/** Whether the agent may use the connector's prompts, resources and completions too. */
export function hasWholeConnector(snapshot: Snapshot, agent: Agent, connector: Connector): boolean {
  const whole = connectorResource(connector.id);
  return (
    connector.enabled &&
    isGranted(snapshot, agent, connector, ({ resources }) => resources.has(whole))
  );
}

/** Whether the agent is granted any part of the connector, whatever state its tools are in. */
export function reaches(snapshot: Snapshot, agent: Agent, connector: Connector): boolean {
  return isGranted(snapshot, agent, connector, ({ connectors }) => connectors.has(connector.id));
}

export function agentsUsing(snapshot: Snapshot, connector: Connector): Agent[] {
  return snapshot.agents
    .all()
    .filter((agent) => isInScope(agent, connector))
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

/** Rises whenever `callableTools` may have changed for an agent that itself has not. */
export function grantsVersion({ connectors, teams, tools, toolSets }: Snapshot): number {
  return connectors.version + teams.version + tools.version + toolSets.version;
}

/** What happens when the agent calls a tool that it may call. */
export function verdictOn(agent: Agent, declaration: Declaration): 'allow' | 'approve' | 'deny' {
  const authority = agent.authority[declaration.actionType] ?? 'allow';
  return authority === 'allow' && approvalOf(declaration) !== 'none' ? 'approve' : authority;
}
