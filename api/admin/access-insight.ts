import type { z } from 'zod';
import { explainAccess, type Explanation } from '../../core/access/explain.ts';
import { entriesGranting, isEligible, mayCall, verdictOn } from '../../core/access/grants.ts';
import type { Agent, ToolSet } from '../../core/access/model.ts';
import { EVERYTHING, toolResource } from '../../core/access/resources.ts';
import type { Connector } from '../../core/connectors/model.ts';
import { objectOrEmpty } from '../../core/json/value.ts';
import { explainModel } from '../../core/models/explain.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { governanceOf } from '../../core/organization/governance.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { agentInReach, agentsInReach } from '../../core/people/agents.ts';
import { managesSettings, maySeeConnector, maySeeTool } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { maySeeTeam } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import { appliesTo } from '../../core/rules/compile.ts';
import type { Rule } from '../../core/rules/model.ts';
import { repeatsWithoutBound } from '../../core/rules/pattern.ts';
import {
  approvalOf,
  type MatchedTool,
  stateOf,
  type Tool,
  toolId,
} from '../../core/tools/model.ts';
import { byName } from '../../core/words.ts';
import * as contract from '../contract/access-insight.ts';
import { agentsSought, byShortestName } from './agent-search.ts';
import { type Handlers, listByPosition } from './handler.ts';
import { definitionOf, wordsOf } from './tool-views.ts';

type RuleView = z.output<typeof contract.rule>;
type Place = Pick<RuleView, 'level' | 'connector' | 'tool'>;

const inNameOrder = <Row extends { id: string }>(rows: Row[]) => byName(rows, ({ id }) => id);

/** Why a tool is not eligible is a diagnostic, so others do not see such a tool at all. */
function isListedFor(snapshot: Snapshot, principal: Principal, tool: Tool): boolean {
  if (managesSettings(principal)) return true;
  return isEligible(snapshot, tool) && maySeeTool(snapshot, principal, tool);
}

function eligibleTool(
  snapshot: Snapshot,
  principal: Principal,
  params: { connector: string; tool: string },
): MatchedTool {
  const id = toolId(params.connector, params.tool);
  const tool = snapshot.tools.get(id);
  if (!tool || !isEligible(snapshot, tool) || !maySeeTool(snapshot, principal, tool))
    throw Problem.notFound('eligible tool', id);
  return tool;
}

function ruleViews(rules: Rule[] | undefined, place: Place): RuleView[] {
  return (rules ?? []).map((rule) => {
    const { maxLength, ...match } = rule.match;
    return {
      id: rule.id,
      ...place,
      action: rule.action,
      applies: appliesTo(rule, 'results') ? (rule.applies ?? 'both') : 'arguments',
      argument: rule.argument ?? null,
      match: { ...match, max_length: maxLength },
      unbounded: match.regex !== undefined && repeatsWithoutBound(match.regex),
    };
  });
}

function rulesOn(snapshot: Snapshot, connectors: Connector[], tools: Tool[]): RuleView[] {
  const { rules } = governanceOf(snapshot);
  return [
    ...ruleViews(rules, { level: 'organization', connector: null, tool: null }),
    ...connectors.flatMap((connector) =>
      ruleViews(connector.rules, { level: 'connector', connector: connector.id, tool: null }),
    ),
    ...tools.flatMap(({ connector, name, declaration }) =>
      ruleViews(declaration?.rules, { level: 'tool', connector, tool: name }),
    ),
  ];
}

function standingOf(
  snapshot: Snapshot,
  principal: Principal,
  id: string,
): z.output<typeof contract.toolStanding> {
  const [connector = ''] = id.split('/');
  const tool = snapshot.tools.get(id);
  const eligible = tool !== undefined && isEligible(snapshot, tool);
  const state = tool ? stateOf(tool) : 'unknown';
  const cause =
    snapshot.connectors.get(connector)?.enabled === false ? 'connector_disabled' : state;
  return {
    resource: toolResource(id),
    connector,
    name: id.slice(connector.length + 1),
    eligible,
    state: managesSettings(principal) ? cause : null,
  };
}

function toolSetView(
  snapshot: Snapshot,
  principal: Principal,
  { id, name, tools }: ToolSet,
  visibleAgents: Agent[],
): z.output<typeof contract.toolSet> {
  const resource = `toolset:${id}`;
  const teams = inNameOrder(snapshot.teams.all())
    .filter(({ allowance }) => allowance.includes(resource))
    .map((team) => team.id);
  const following = new Set(teams);
  const agents = visibleAgents.filter(
    ({ policy, team }) =>
      policy.includes(resource) || (policy.includes(EVERYTHING) && following.has(team)),
  );
  return {
    id,
    name,
    resource,
    tools: [...new Set(tools)]
      .map((tool) => standingOf(snapshot, principal, tool))
      .filter((tool) => {
        const connector = snapshot.connectors.get(tool.connector);
        return !connector || maySeeConnector(principal, connector);
      }),
    teams: teams.filter((team) => maySeeTeam(principal, team)),
    agents: agents.slice(0, contract.MOST_NAMED_AGENTS).map((agent) => agent.id),
    agent_count: agents.length,
  };
}

function teamsGranted(snapshot: Snapshot, { scope }: Connector, tool: Tool) {
  return byName(snapshot.teams.all(), ({ name }) => name)
    .filter(({ id }) => (scope.kind === 'team' ? scope.team === id : scope.kind === 'organization'))
    .map(({ id, name, allowance }) => ({
      id,
      name,
      grants: entriesGranting(snapshot, allowance, tool),
    }))
    .filter(({ grants }) => grants.length > 0);
}

function explanationView({ verdict, conditions }: Explanation) {
  return {
    verdict,
    conditions: conditions.map(({ grants = [], fix = null, ...rest }) => ({
      ...rest,
      grants,
      fix,
    })),
  };
}

export const accessInsightHandlers: Handlers<typeof contract.accessInsightRoutes> = {
  'GET /api/rules': ({ query, services }) => {
    const { snapshot } = services.organization;
    const rules = rulesOn(
      snapshot,
      inNameOrder(snapshot.connectors.all()),
      inNameOrder(snapshot.tools.all()),
    );
    return listByPosition(rules, query, (rule) => rule);
  },

  'GET /api/tool-sets': ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const toolSets = byName(inNameOrder(snapshot.toolSets.all()), ({ name }) => name);
    const agents = inNameOrder(agentsInReach(principal, snapshot.agents.all()));
    return listByPosition(toolSets, query, (toolSet) =>
      toolSetView(snapshot, principal, toolSet, agents),
    );
  },

  'GET /api/tools': ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const candidates =
      query.connector === undefined
        ? snapshot.tools.all()
        : snapshot.toolsByConnector.all(query.connector);
    const tools = candidates.filter((tool) => isListedFor(snapshot, principal, tool));
    return listByPosition(inNameOrder(tools), query, ({ id }) =>
      standingOf(snapshot, principal, id),
    );
  },

  'GET /api/tools/{connector}/{tool}': ({ params, principal, services }) => {
    const { snapshot } = services.organization;
    const tool = eligibleTool(snapshot, principal, params);
    const { declaration } = tool;
    const connector = rowOrNotFound(snapshot, 'connectors', tool.connector);
    return {
      resource: toolResource(tool.id),
      connector: connector.id,
      name: tool.name,
      public_name: tool.publicName,
      description: wordsOf(declaration).description,
      input_schema: objectOrEmpty(definitionOf(declaration)).inputSchema,
      classification: declaration.classification,
      action_type: declaration.actionType,
      approval: approvalOf(declaration),
      scope: connector.scope.kind,
      teams: teamsGranted(snapshot, connector, tool).filter((team) =>
        maySeeTeam(principal, team.id),
      ),
    };
  },

  'GET /api/tools/{connector}/{tool}/agents': ({ params, query, principal, services }) => {
    const { snapshot } = services.organization;
    const tool = eligibleTool(snapshot, principal, params);
    const granted = agentsSought(principal, snapshot.agents.all(), query).filter((agent) =>
      mayCall(snapshot, agent, tool),
    );
    const inOrder = query.search ? granted.toSorted(byShortestName) : inNameOrder(granted);
    return listByPosition(inOrder, query, (agent) => ({
      name: agent.id,
      team: agent.team,
      verdict: verdictOn(agent, tool.declaration),
    }));
  },

  'GET /api/access': ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const agent = agentInReach(snapshot, principal, query.agent);
    const asked = { agent: agent.id, team: agent.team, tool: null, model: null, rules: null };
    if (query.resource.startsWith('model:')) {
      const model = rowOrNotFound(snapshot, 'models', query.resource.slice('model:'.length));
      return {
        ...asked,
        model: model.id,
        ...explanationView(explainModel(snapshot, agent, model)),
      };
    }
    const id = query.resource.replace(/^tool:/, '');
    const tool = snapshot.toolsByPublicName.one(query.resource) ?? snapshot.tools.get(id);
    if (!tool || !isListedFor(snapshot, principal, tool)) throw Problem.notFound('tool', id);
    const connector = rowOrNotFound(snapshot, 'connectors', tool.connector);
    return {
      ...asked,
      tool: standingOf(snapshot, principal, tool.id),
      ...explanationView(explainAccess({ snapshot, agent, connector, tool })),
      rules: managesSettings(principal) ? rulesOn(snapshot, [connector], [tool]) : null,
    };
  },
};
