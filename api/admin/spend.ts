import type { z } from 'zod';
import type { Agent, Team } from '../../core/access/model.ts';
import { toolResource } from '../../core/access/resources.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { agentInReach, agentsInReach } from '../../core/people/agents.ts';
import { maySeeTool } from '../../core/people/connectors.ts';
import { demand, holdsOver } from '../../core/people/permissions.ts';
import type { Services } from '../../core/services.ts';
import { agentAccount, teamAccount } from '../../core/spend/accounts.ts';
import { type Account, periodEnd } from '../../core/spend/model.ts';
import { isMatched } from '../../core/tools/model.ts';
import { compareNames } from '../../core/words.ts';
import type * as contract from '../contract/spend.ts';
import { type Handlers, listByPosition } from './handler.ts';
import { rateLimitView } from './limit-fields.ts';
import { searchFor } from './search.ts';

type Standing = z.output<typeof contract.standing>;
type StandingOf = (account: Account) => Standing;

async function readStandings({ spend }: Services, accounts: Account[]): Promise<StandingOf> {
  const now = new Date();
  const balances = await spend.balances(accounts, now);
  return (account) => {
    const spent = balances.spent(account, now);
    const per = account.cap?.per ?? 'month';
    return {
      day_micros: spent.day,
      month_micros: spent.month,
      spend_cap: account.cap ?? null,
      spent_micros: spent[per],
      resets_at: periodEnd(per, now).toISOString(),
    };
  };
}

function teamView(team: Team, standingOf: StandingOf): z.output<typeof contract.teamSpend> {
  return { id: team.id, name: team.name, ...standingOf(teamAccount(team)) };
}

function agentView(agent: Agent, standingOf: StandingOf): z.output<typeof contract.agentSpend> {
  return {
    name: agent.id,
    team: agent.team,
    owner: agent.owner ?? null,
    rate_limit: rateLimitView(agent.rateLimit),
    ...standingOf(agentAccount(agent)),
  };
}

function shareOfCap({ spend_cap: cap, spent_micros: spent }: Standing): number {
  if (!cap) return -1;
  return cap.micros === 0 ? 1 : spent / cap.micros;
}

function byUrgency(a: Standing & { name: string }, b: Standing & { name: string }): number {
  return (
    shareOfCap(b) - shareOfCap(a) || b.month_micros - a.month_micros || compareNames(a.name, b.name)
  );
}

export const spendHandlers: Handlers<typeof contract.spendRoutes> = {
  'GET /api/spend/teams': async ({ query, principal, services }) => {
    const isSought = searchFor(query.search);
    const teams = services.organization.snapshot.teams
      .all()
      .filter(({ id, name }) => isSought(id, name))
      .filter(({ id }) => holdsOver(principal, 'requests.read', { team: id }));
    const standingOf = await readStandings(services, teams.map(teamAccount));
    return listByPosition(
      teams.map((team) => teamView(team, standingOf)).toSorted(byUrgency),
      query,
      (view) => view,
    );
  },

  'GET /api/spend/teams/{id}': async ({ params, principal, services }) => {
    demand(principal, 'requests.read', { team: params.id });
    const team = rowOrNotFound(services.organization.snapshot, 'teams', params.id);
    return teamView(team, await readStandings(services, [teamAccount(team)]));
  },

  'GET /api/spend/agents': async ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const candidates =
      query.team === undefined ? snapshot.agents.all() : snapshot.agentsByTeam.all(query.team);
    const isSought = searchFor(query.search);
    const agents = agentsInReach(principal, candidates, 'requests.read').filter(({ id, team }) =>
      isSought(id, team),
    );
    const standingOf = await readStandings(services, agents.map(agentAccount));
    const views = agents.map((agent) => agentView(agent, standingOf));
    return listByPosition(views.toSorted(byUrgency), query, (view) => view);
  },

  'GET /api/spend/agents/{name}': async ({ params, principal, services }) => {
    const agent = agentInReach(
      services.organization.snapshot,
      principal,
      params.name,
      'requests.read',
    );
    return agentView(agent, await readStandings(services, [agentAccount(agent)]));
  },

  'GET /api/spend/tools': ({ query, principal, services }) => {
    const { snapshot } = services.organization;
    const tools = snapshot.tools
      .all()
      .filter(isMatched)
      .filter((tool) => maySeeTool(snapshot, principal, tool))
      .map(({ id, declaration }) => ({
        resource: toolResource(id),
        cost_per_call_micros: declaration.costPerCallMicros ?? null,
        rate_limit: rateLimitView(declaration.rateLimit),
      }));
    const isSought = searchFor(query.search);
    const listed = tools
      .filter((tool) => isSought(tool.resource.slice('tool:'.length)))
      .filter((tool) => tool.cost_per_call_micros !== null || tool.rate_limit)
      .toSorted((a, b) => compareNames(a.resource, b.resource));
    const unpriced = tools.filter((tool) => tool.cost_per_call_micros === null).length;
    return { ...listByPosition(listed, query, (view) => view), unpriced };
  },
};
