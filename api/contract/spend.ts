import { z } from 'zod';
import { MAX_RATE_SECONDS } from '../../core/limits/model.ts';
import { SPEND_PERIODS } from '../../core/spend/model.ts';
import { pageSchema, positionQuery, type RouteTable, timestamp } from './route.ts';

export const spendCap = z
  .strictObject({
    micros: z.int().min(0).describe('Millionths of the currency that prices are given in'),
    per: z.enum(SPEND_PERIODS).describe('A calendar day or month, in UTC'),
  })
  .meta({ id: 'SpendCap' });

export const rateLimit = z
  .strictObject({ calls: z.int().min(1), per_seconds: z.int().min(1).max(MAX_RATE_SECONDS) })
  .meta({ id: 'RateLimit' });

export const standing = z.object({
  day_micros: z.number().describe('Spent today'),
  month_micros: z.number().describe('Spent this month'),
  spend_cap: spendCap.nullable(),
  spent_micros: z.number().describe("Spent in the cap's period, or without a cap this month"),
  resets_at: timestamp.describe('When that period ends'),
});

export const teamSpend = standing
  .extend({ id: z.string(), name: z.string() })
  .meta({ id: 'TeamSpend' });

export const agentSpend = standing
  .extend({
    name: z.string(),
    team: z.string(),
    owner: z.string().nullable(),
    rate_limit: rateLimit.nullable(),
  })
  .meta({ id: 'AgentSpend' });

const searchQuery = positionQuery.extend({
  search: z.string().optional().describe("A part of the name or the id, or of an agent's team id"),
});

export const spendRoutes = {
  'GET /api/spend/teams': {
    summary: "List teams' spend: the nearest to its cap first, then the highest",
    access: 'requests.read',
    scoped: true,
    query: searchQuery,
    reply: pageSchema(teamSpend),
  },
  'GET /api/spend/teams/{id}': {
    summary: "Show a team's spend",
    access: 'requests.read',
    scoped: true,
    reply: teamSpend,
  },
  'GET /api/spend/agents': {
    summary: "List agents' spend: the nearest to its cap first, then the highest",
    access: 'requests.read',
    scoped: true,
    query: searchQuery.extend({ team: z.string().optional() }),
    reply: pageSchema(agentSpend),
  },
  'GET /api/spend/agents/{name}': {
    summary: "Show an agent's spend",
    access: 'requests.read',
    scoped: true,
    reply: agentSpend,
  },
  'GET /api/spend/tools': {
    summary: 'List the tools that have a price or a rate limit, by name',
    access: 'catalog.read',
    query: searchQuery,
    reply: pageSchema(
      z.object({
        resource: z.string(),
        cost_per_call_micros: z.number().nullable(),
        rate_limit: rateLimit.nullable(),
      }),
    ).extend({ unpriced: z.int().describe('Approved tools with no price, which a cap refuses') }),
  },
} satisfies RouteTable;
