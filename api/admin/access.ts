import type { z } from 'zod';
import { createAgent, editAgent, replaceKey, revokeAgent } from '../../core/access/agents.ts';
import { callableTools, verdictOn } from '../../core/access/grants.ts';
import type { Agent, Team } from '../../core/access/model.ts';
import { toolResource } from '../../core/access/resources.ts';
import { createTeam, deleteTeam, editTeam } from '../../core/access/teams.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import { isUnderCap } from '../../core/spend/accounts.ts';
import { pageOf } from '../../core/storage/paging.ts';
import type * as contract from '../contract/access.ts';
import { given, type Handlers, listOf } from './handler.ts';
import { limitsFrom, rateLimitView } from './limit-fields.ts';

const APPROVAL_BY_VERDICT = { allow: 'none', approve: 'required', deny: 'denied' } as const;

function teamView(snapshot: Snapshot, team: Team): z.output<typeof contract.team> {
  const { id, name, source, allowance, createdAt } = team;
  return {
    id,
    name,
    source,
    allowance,
    spend_cap: team.spendCap ?? null,
    agent_count: snapshot.agentsByTeam.all(id).length,
    created_at: createdAt,
  };
}

function agentView(agent: Agent): z.output<typeof contract.agent> {
  return {
    name: agent.id,
    source: agent.source,
    team: agent.team,
    policy: agent.policy,
    owner: agent.owner ?? null,
    authority: agent.authority,
    approval_wait_s: agent.approvalWaitSeconds,
    spend_cap: agent.spendCap ?? null,
    rate_limit: rateLimitView(agent.rateLimit),
    key_hint: agent.keyHint,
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
  if (!person)
    throw Problem.invalid(`There is no person "${owner}"; give an id, an e-mail address or "me".`);
  return person.id;
}

export const accessHandlers: Handlers<typeof contract.accessRoutes> = {
  'GET /api/teams': ({
    query,
    services: {
      organization: { snapshot },
    },
  }) => {
    const page = pageOf(snapshot.teams.all(), query);
    return listOf(
      page,
      page.items.map((team) => teamView(snapshot, team)),
    );
  },

  'POST /api/teams': async ({ body, services: { organization } }) => {
    const team = { id: body.id, name: body.name, allowance: body.allowance, ...limitsFrom(body) };
    return teamView(
      organization.snapshot,
      await organization.change((draft) => createTeam(draft, team)),
    );
  },

  'GET /api/teams/{id}': ({ params, services: { organization } }) =>
    teamView(organization.snapshot, rowOrNotFound(organization.snapshot, 'teams', params.id)),

  'PATCH /api/teams/{id}': async ({ params, body, services: { organization } }) => {
    const edit = { ...given({ name: body.name }), ...limitsFrom(body) };
    return teamView(
      organization.snapshot,
      await organization.change((draft) => editTeam(draft, params.id, edit)),
    );
  },

  'PUT /api/teams/{id}/allowance': async ({ params, body, services: { organization } }) => {
    const allowance = [...new Set(body.resources)];
    return teamView(
      organization.snapshot,
      await organization.change((draft) => editTeam(draft, params.id, { allowance })),
    );
  },

  'DELETE /api/teams/{id}': ({ params, services }) =>
    services.organization.change((draft) => deleteTeam(draft, params.id)),

  'GET /api/agents': ({ query, services: { organization } }) => {
    const { agents, agentsByTeam } = organization.snapshot;
    const search = query.search?.toLowerCase() ?? '';
    const candidates = query.team === undefined ? agents.all() : agentsByTeam.all(query.team);
    const page = pageOf(
      candidates.filter((agent) => agent.id.includes(search)),
      query,
    );
    return listOf(page, page.items.map(agentView));
  },

  'POST /api/agents': async ({ body, principal, services }) => {
    const { agent, key } = await services.organization.change((draft) =>
      createAgent(draft, body.name, {
        team: body.team,
        policy: body.policy,
        owner: ownerId(draft.before, principal, body.owner),
        authority: body.authority,
        approvalWaitSeconds: body.approval_wait_s,
        ...limitsFrom(body),
      }),
    );
    return { ...agentView(agent), key };
  },

  'GET /api/agents/{name}': ({ params, services }) =>
    agentView(rowOrNotFound(services.organization.snapshot, 'agents', params.name)),

  'GET /api/agents/{name}/tools': ({ params, services: { organization } }) => {
    const agent = rowOrNotFound(organization.snapshot, 'agents', params.name);
    const items = callableTools(organization.snapshot, agent).map((tool) => ({
      resource: toolResource(tool.id),
      connector: tool.connector,
      name: tool.name,
      public_name: tool.publicName,
      action_type: tool.declaration.actionType,
      approval: APPROVAL_BY_VERDICT[verdictOn(agent, tool.declaration)],
      cost_per_call_micros: tool.declaration.costPerCallMicros ?? null,
      rate_limit: rateLimitView(tool.declaration.rateLimit),
    }));
    return { items, under_cap: isUnderCap(organization.snapshot, agent) };
  },

  'PATCH /api/agents/{name}': async ({ params, body, principal, services }) => {
    const { team, policy, owner, authority, approval_wait_s: approvalWaitSeconds } = body;
    const agent = await services.organization.change((draft) =>
      editAgent(draft, params.name, {
        ...given({ team, policy, authority, approvalWaitSeconds }),
        ...limitsFrom(body),
        ...(owner !== undefined && { owner: ownerId(draft.before, principal, owner) }),
      }),
    );
    return agentView(agent);
  },

  'POST /api/agents/{name}/key': async ({ params, services }) => {
    const { agent, key } = await services.organization.change((draft) =>
      replaceKey(draft, params.name),
    );
    return { ...agentView(agent), key };
  },

  'DELETE /api/agents/{name}': ({ params, services }) =>
    services.organization.change((draft) => revokeAgent(draft, params.name)),
};
