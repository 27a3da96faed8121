import type { z } from 'zod';
import { createAgent, editAgent, replaceKey, revokeAgent } from '../../core/access/agents.ts';
import { callableTools, verdictOn } from '../../core/access/grants.ts';
import type { Agent, Team } from '../../core/access/model.ts';
import { toolResource } from '../../core/access/resources.ts';
import { createTeam, deleteTeam, editTeam } from '../../core/access/teams.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import {
  agentInReach,
  agentsInReach,
  checkControl,
  checkNewAgent,
  mayActFor,
} from '../../core/people/agents.ts';
import { maySeeTool } from '../../core/people/connectors.ts';
import { holds, type Principal } from '../../core/people/model.ts';
import { demand, forbidden, maySeeTeam } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import { isUnderCap } from '../../core/spend/accounts.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type { ApprovalMode, Declaration } from '../../core/tools/model.ts';
import type * as contract from '../contract/access.ts';
import { agentsSought, byShortestName } from './agent-search.ts';
import { given, type Handlers, listByPosition, listOf } from './handler.ts';
import { limitsFrom, rateLimitView } from './limit-fields.ts';

const APPROVAL_BY_VERDICT = { allow: 'none', approve: 'required', deny: 'denied' } as const;

function approvalFor(agent: Agent, declaration: Declaration): ApprovalMode | 'denied' {
  const mode = APPROVAL_BY_VERDICT[verdictOn(agent, declaration)];
  return mode === 'required' && declaration.approval === 'two_approvers' ? 'two_approvers' : mode;
}

function teamView(
  snapshot: Snapshot,
  viewer: Principal,
  team: Team,
): z.output<typeof contract.team> {
  const { id, name, source, allowance, createdAt } = team;
  return {
    id,
    name,
    source,
    allowance,
    spend_cap: team.spendCap ?? null,
    agent_count: agentsInReach(viewer, snapshot.agentsByTeam.all(id)).length,
    created_at: createdAt,
  };
}

function agentView(
  snapshot: Snapshot,
  viewer: Principal,
  agent: Agent,
): z.output<typeof contract.agent> {
  const { client } = agent;
  return {
    name: agent.id,
    source: agent.source,
    team: agent.team,
    policy: agent.policy,
    owner: agent.owner ?? null,
    owner_name: snapshot.people.get(agent.owner ?? '')?.name ?? null,
    may_change: mayActFor(snapshot, viewer, agent.owner),
    authority: agent.authority,
    approval_wait_s: agent.approvalWaitSeconds,
    spend_cap: agent.spendCap ?? null,
    rate_limit: rateLimitView(agent.rateLimit),
    tool_search: agent.toolSearch ?? false,
    key_hint: agent.keyHint,
    client: client
      ? { name: client.name, redirect_uri: client.redirectUri, resource: client.resource }
      : null,
    created_at: agent.createdAt,
  };
}

function ownerId(
  snapshot: Snapshot,
  principal: Principal,
  owner: string | null,
): string | undefined {
  if (owner === null) return undefined;
  if (owner === 'me' || owner === principal.id) return principal.id;
  const person = snapshot.people.get(owner) ?? snapshot.peopleByEmail.one(owner.toLowerCase());
  if (person?.id !== principal.id && !holds(principal, 'people.manage'))
    throw forbidden('Only someone with the permission people.manage may name another owner.');
  if (!person)
    throw Problem.invalid(`There is no person "${owner}"; give an id, an e-mail address or "me".`);
  return person.id;
}

export const accessHandlers: Handlers<typeof contract.accessRoutes> = {
  'GET /api/teams': ({
    query,
    principal,
    services: {
      organization: { snapshot },
    },
  }) => {
    const page = pageOf(
      snapshot.teams.all().filter(({ id }) => maySeeTeam(principal, id)),
      query,
    );
    return listOf(
      page,
      page.items.map((team) => teamView(snapshot, principal, team)),
    );
  },

  'POST /api/teams': async ({ body, principal, services: { organization } }) => {
    const team = { id: body.id, name: body.name, allowance: body.allowance, ...limitsFrom(body) };
    return teamView(
      organization.snapshot,
      principal,
      await organization.change((draft) => createTeam(draft, team)),
    );
  },

  'GET /api/teams/{id}': ({ params, principal, services }) => {
    const { snapshot } = services.organization;
    if (!maySeeTeam(principal, params.id)) throw Problem.notFound('team', params.id);
    return teamView(snapshot, principal, rowOrNotFound(snapshot, 'teams', params.id));
  },

  'PATCH /api/teams/{id}': async ({ params, body, principal, services: { organization } }) => {
    const edit = { ...given({ name: body.name }), ...limitsFrom(body) };
    return teamView(
      organization.snapshot,
      principal,
      await organization.change((draft) => editTeam(draft, params.id, edit)),
    );
  },

  'PUT /api/teams/{id}/allowance': async ({
    params,
    body,
    principal,
    services: { organization },
  }) => {
    demand(principal, 'team.allowance.manage', { team: params.id });
    const allowance = [...new Set(body.resources)];
    return teamView(
      organization.snapshot,
      principal,
      await organization.change((draft) => editTeam(draft, params.id, { allowance })),
    );
  },

  'DELETE /api/teams/{id}': ({ params, services }) =>
    services.organization.change((draft) => deleteTeam(draft, params.id)),

  'GET /api/agents': ({ query, principal, services: { organization } }) => {
    const { agents, agentsByTeam } = organization.snapshot;
    const candidates = query.team === undefined ? agents.all() : agentsByTeam.all(query.team);
    const found = agentsSought(principal, candidates, query);
    const view = (agent: Agent) => agentView(organization.snapshot, principal, agent);
    if (query.order === 'closest')
      return listByPosition(found.toSorted(byShortestName), query, view);
    const page = pageOf(found, query);
    return listOf(page, page.items.map(view));
  },

  'POST /api/agents': async ({ body, principal, services }) => {
    const { agent, key } = await services.organization.change((draft) => {
      const settings = {
        team: body.team,
        policy: body.policy,
        owner: ownerId(draft.before, principal, body.owner),
        authority: body.authority,
        approvalWaitSeconds: body.approval_wait_s,
        toolSearch: body.tool_search,
        ...limitsFrom(body),
      };
      checkNewAgent(draft.before, principal, settings);
      return createAgent(draft, body.name, settings);
    });
    return { ...agentView(services.organization.snapshot, principal, agent), key };
  },

  'GET /api/agents/{name}': ({ params, principal, services }) => {
    const { snapshot } = services.organization;
    return agentView(snapshot, principal, agentInReach(snapshot, principal, params.name));
  },

  'GET /api/agents/{name}/tools': ({ params, principal, services: { organization } }) => {
    const agent = agentInReach(organization.snapshot, principal, params.name);
    const items = callableTools(organization.snapshot, agent)
      .filter((tool) => maySeeTool(organization.snapshot, principal, tool))
      .map((tool) => ({
        resource: toolResource(tool.id),
        connector: tool.connector,
        name: tool.name,
        public_name: tool.publicName,
        action_type: tool.declaration.actionType,
        approval: approvalFor(agent, tool.declaration),
        cost_per_call_micros: tool.declaration.costPerCallMicros ?? null,
        rate_limit: rateLimitView(tool.declaration.rateLimit),
      }));
    return { items, under_cap: isUnderCap(organization.snapshot, agent) };
  },

  'PATCH /api/agents/{name}': async ({ params, body, principal, services }) => {
    const { team, policy, owner, authority, approval_wait_s: approvalWaitSeconds } = body;
    const { agent, key } = await services.organization.change((draft) => {
      const stored = agentInReach(draft.before, principal, params.name);
      checkControl(draft.before, principal, stored);
      const edited = editAgent(draft, params.name, {
        ...given({ team, policy, authority, approvalWaitSeconds, toolSearch: body.tool_search }),
        ...limitsFrom(body),
        ...(owner !== undefined && { owner: ownerId(draft.before, principal, owner) }),
      });
      checkControl(draft.before, principal, edited);
      // Its last owner knows the key, and would call with the next one's accounts.
      const isHandedOn = stored.owner && edited.owner && edited.owner !== stored.owner;
      return isHandedOn ? replaceKey(draft, params.name) : { agent: edited, key: undefined };
    });
    return { ...agentView(services.organization.snapshot, principal, agent), key };
  },

  'POST /api/agents/{name}/key': async ({ params, principal, services }) => {
    const { agent, key } = await services.organization.change((draft) => {
      checkControl(draft.before, principal, agentInReach(draft.before, principal, params.name));
      return replaceKey(draft, params.name);
    });
    return { ...agentView(services.organization.snapshot, principal, agent), key };
  },

  'DELETE /api/agents/{name}': ({ params, principal, services }) =>
    services.organization.change((draft) =>
      revokeAgent(draft, agentInReach(draft.before, principal, params.name).id),
    ),
};
