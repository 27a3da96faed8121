import { z } from 'zod';
import { CONDITION_STATUSES, CONDITIONS } from '../../core/access/explain.ts';
import { AUTHORITY_LEVELS } from '../../core/access/model.ts';
import { RULE_ACTIONS } from '../../core/rules/model.ts';
import {
  ACTION_TYPES,
  APPROVAL_MODES,
  CLASSIFICATIONS,
  TOOL_STATES,
} from '../../core/tools/model.ts';
import { agentSearch } from './access.ts';
import { pageSchema, positionQuery, type RouteTable } from './route.ts';

export const MOST_NAMED_AGENTS = 100;

export const rule = z
  .object({
    id: z.string(),
    level: z.enum(['organization', 'connector', 'tool']),
    connector: z.string().nullable(),
    tool: z.string().nullable(),
    action: z.enum(RULE_ACTIONS),
    applies: z.enum(['arguments', 'results', 'both']).describe('What it reads in effect'),
    argument: z.string().nullable(),
    match: z.object({
      regex: z.string().optional(),
      max_length: z.int().optional(),
      allow: z.array(z.string()).optional(),
      secrets: z.literal(true).optional(),
    }),
    unbounded: z.boolean().describe('Whether it counts as matching any text longer than a window'),
  })
  .meta({ id: 'Rule' });

export const toolStanding = z
  .object({
    resource: z.string(),
    connector: z.string(),
    name: z.string(),
    eligible: z.boolean(),
    state: z
      .enum([...TOOL_STATES, 'connector_disabled', 'unknown'])
      .nullable()
      .describe('Null without the permission organization.settings.manage'),
  })
  .meta({ id: 'ToolStanding' });

export const toolSet = z
  .object({
    id: z.string(),
    name: z.string(),
    resource: z.string(),
    tools: z.array(toolStanding),
    teams: z.array(z.string()).describe('Those whose allowance names it'),
    agents: z.array(z.string()).describe(`The first ${MOST_NAMED_AGENTS} of agent_count`),
    agent_count: z
      .int()
      .describe('Those that the caller manages whose policy names it, or is * in such a team'),
  })
  .meta({ id: 'ToolSet' });

const verdict = z.enum(AUTHORITY_LEVELS);

export const accessInsightRoutes = {
  'GET /api/rules': {
    summary: 'The rules in force, by level and in the order in which they are evaluated',
    access: 'organization.settings.manage',
    query: positionQuery,
    reply: pageSchema(rule),
  },
  'GET /api/tool-sets': {
    summary: 'List tool sets, by name',
    access: 'catalog.read',
    query: positionQuery,
    reply: pageSchema(toolSet),
  },
  'GET /api/tools': {
    summary: 'List tools, by resource id. Only a settings manager sees the ineligible ones',
    access: 'catalog.read',
    query: positionQuery.extend({ connector: z.string().optional() }),
    reply: pageSchema(toolStanding),
  },
  'GET /api/tools/{connector}/{tool}': {
    summary: 'Show an eligible tool, and the teams that are granted it',
    access: 'catalog.read',
    reply: z.object({
      resource: z.string(),
      connector: z.string(),
      name: z.string(),
      public_name: z.string(),
      description: z.string().nullable(),
      input_schema: z.unknown().describe('As it was approved'),
      classification: z.enum(CLASSIFICATIONS),
      action_type: z.enum(ACTION_TYPES),
      approval: z.enum(APPROVAL_MODES),
      scope: z.enum(['organization', 'team', 'personal']),
      teams: z.array(z.object({ id: z.string(), name: z.string(), grants: z.array(z.string()) })),
    }),
  },
  'GET /api/tools/{connector}/{tool}/agents': {
    summary: 'List your agents that are granted a tool: by name, or the closest to a search first',
    access: 'catalog.read',
    query: positionQuery.extend(agentSearch),
    reply: pageSchema(z.object({ name: z.string(), team: z.string(), verdict })),
  },
  'GET /api/access': {
    summary: 'Why an agent can or cannot call a tool or a model',
    access: 'agents.manage',
    scoped: true,
    query: z.object({
      agent: z.string(),
      resource: z
        .string()
        .describe('model:<id>, tool:<connector>/<tool>, or the name that agents call a tool by'),
    }),
    reply: z.object({
      agent: z.string(),
      team: z.string(),
      tool: toolStanding.nullable(),
      model: z.string().nullable().describe('Its id, if the resource is a model'),
      verdict,
      conditions: z.array(
        z.object({
          condition: z.enum(CONDITIONS),
          status: z.enum(CONDITION_STATUSES),
          detail: z.string(),
          grants: z.array(z.string()).describe('The entries through which it holds'),
          fix: z.string().nullable(),
        }),
      ),
      rules: z
        .array(rule)
        .nullable()
        .describe(
          'Those that cover the tool. Null for a model, and without organization.settings.manage',
        ),
    }),
  },
} satisfies RouteTable;
