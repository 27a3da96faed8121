import { z } from 'zod';
import {
  AUTHORITY_LEVELS,
  DEFAULT_APPROVAL_WAIT_SECONDS,
  MAX_APPROVAL_WAIT_SECONDS,
} from '../../core/access/model.ts';
import { allowanceEntry, policyEntry } from '../../core/access/resources.ts';
import { slug, SOURCES } from '../../core/organization/names.ts';
import { ACTION_TYPES, APPROVAL_MODES } from '../../core/tools/model.ts';
import { pageQuery, pageSchema, positionQuery, type RouteTable, timestamp } from './route.ts';
import { rateLimit, spendCap } from './spend.ts';

const MAX_GRANTS = 20_000;

const allowance = z.array(allowanceEntry).max(MAX_GRANTS);
const teamName = z.string().trim().min(1).max(100);
const authority = z.partialRecord(z.enum(ACTION_TYPES), z.enum(AUTHORITY_LEVELS));

export const team = z
  .object({
    id: z.string(),
    name: z.string(),
    source: z.enum(SOURCES),
    allowance: z.array(z.string()),
    spend_cap: spendCap.nullable(),
    agent_count: z.int(),
    created_at: timestamp,
  })
  .meta({ id: 'Team' });

export const agent = z
  .object({
    name: z.string(),
    source: z.enum(SOURCES),
    team: z.string(),
    policy: z.array(z.string()),
    owner: z.string().nullable(),
    owner_name: z.string().nullable(),
    may_change: z.boolean().describe('Whether the caller may do more than revoke it'),
    authority,
    approval_wait_s: z.number(),
    spend_cap: spendCap.nullable(),
    rate_limit: rateLimit.nullable(),
    tool_search: z.boolean(),
    key_hint: z.string(),
    client: z
      .object({ name: z.string(), redirect_uri: z.string(), resource: z.string() })
      .nullable()
      .describe('Set for a client that signed in, which has no key'),
    created_at: timestamp,
  })
  .meta({ id: 'Agent' });

const agentWithKey = agent.extend({ key: z.string().describe('Shown this once') });

export const agentSettings = z.strictObject({
  team: z.string().max(100),
  policy: z.array(policyEntry).max(MAX_GRANTS),
  owner: z.string().max(254).nullable().describe('A person\'s id or e-mail address, or "me"'),
  authority,
  approval_wait_s: z.number().min(0).max(MAX_APPROVAL_WAIT_SECONDS),
  spend_cap: spendCap.nullish(),
  rate_limit: rateLimit.nullish(),
  tool_search: z.boolean().optional().describe('Whether /mcp lists a search in place of its tools'),
});

export const agentSearch = {
  search: z.string().optional().describe('A part of the name'),
  may_try: z.stringbool().optional().describe('Whether the caller may try a tool as it'),
};

export const accessRoutes = {
  'GET /api/teams': {
    summary: 'List teams',
    access: 'catalog.read',
    query: pageQuery,
    reply: pageSchema(team),
  },
  'POST /api/teams': {
    summary: 'Create a team',
    access: 'organization.settings.manage',
    status: 201,
    body: z.strictObject({
      id: slug,
      name: teamName,
      allowance: allowance.default([]),
      spend_cap: spendCap.nullish(),
    }),
    reply: team,
  },
  'GET /api/teams/{id}': { summary: 'Show a team', access: 'catalog.read', reply: team },
  'PATCH /api/teams/{id}': {
    summary: "Change a team's name or spend cap",
    access: 'organization.settings.manage',
    body: z.strictObject({ name: teamName.optional(), spend_cap: spendCap.nullish() }),
    reply: team,
  },
  'PUT /api/teams/{id}/allowance': {
    summary: "Replace a team's allowance",
    access: 'team.allowance.manage',
    scoped: true,
    body: z.strictObject({ resources: allowance }),
    reply: team,
  },
  'DELETE /api/teams/{id}': {
    summary: 'Delete a team that has no agents or connectors',
    access: 'organization.settings.manage',
  },
  'GET /api/agents': {
    summary: 'List agents',
    access: 'agents.manage',
    scoped: true,
    query: pageQuery
      .extend({
        team: z.string().optional(),
        ...agentSearch,
        order: z
          .enum(['newest', 'closest'])
          .default('newest')
          .describe('closest: the shortest name first, and so the very name that is searched for'),
      })
      .refine(
        ({ order, cursor }) => order === 'newest' || positionQuery.safeParse({ cursor }).success,
        { path: ['cursor'], message: 'Send the next_cursor of the page before' },
      ),
    reply: pageSchema(agent),
  },
  'POST /api/agents': {
    summary: 'Create an agent and its key',
    access: 'agents.manage',
    scoped: true,
    status: 201,
    body: agentSettings.extend({
      name: slug,
      owner: agentSettings.shape.owner.default(null),
      authority: authority.default({}),
      approval_wait_s: agentSettings.shape.approval_wait_s.default(DEFAULT_APPROVAL_WAIT_SECONDS),
    }),
    reply: agentWithKey,
  },
  'GET /api/agents/{name}': {
    summary: 'Show an agent',
    access: 'agents.manage',
    scoped: true,
    reply: agent,
  },
  'GET /api/agents/{name}/tools': {
    summary: 'The tools that an agent can call now',
    access: 'agents.manage',
    scoped: true,
    reply: z.object({
      under_cap: z.boolean().describe('Whether a spend cap refuses the tools that have no price'),
      items: z.array(
        z.object({
          resource: z.string(),
          connector: z.string(),
          name: z.string(),
          public_name: z.string(),
          action_type: z.enum(ACTION_TYPES),
          approval: z
            .enum([...APPROVAL_MODES, 'denied'])
            .describe("With the agent's authority applied"),
          cost_per_call_micros: z.number().nullable(),
          rate_limit: rateLimit.nullable(),
        }),
      ),
    }),
  },
  'PATCH /api/agents/{name}': {
    summary: 'Change an agent',
    access: 'agents.manage',
    scoped: true,
    body: agentSettings.partial(),
    reply: agent.extend({
      key: z.string().optional().describe('A new one, if it passed from one person to another'),
    }),
  },
  'POST /api/agents/{name}/key': {
    summary:
      'Replace the key. The old one stops at once, and its open approvals will dispatch nothing',
    access: 'agents.manage',
    scoped: true,
    reply: agentWithKey,
  },
  'DELETE /api/agents/{name}': {
    summary: 'Revoke an agent',
    access: 'agents.manage',
    scoped: true,
  },
} satisfies RouteTable;
