import { z } from 'zod';
import { DOORS, OUTCOMES } from '../../core/records/model.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

export const request = z
  .object({
    id: z.string(),
    at: timestamp,
    door: z.enum(DOORS),
    method: z.string(),
    agent: z.string(),
    team: z.string(),
    owner: z.string().nullable().describe('The person whose personal agent it was'),
    resource: z.string(),
    outcome: z.enum(OUTCOMES),
    error_code: z.string().nullable(),
    reason: z.string().nullable(),
    rule: z.string().nullable(),
    rule_action: z.enum(['block', 'redact', 'detect']).nullable(),
    approval_id: z.string().nullable(),
    run_id: z.string().nullable().describe('The model call with governed tools that it is part of'),
    round: z.int().nullable(),
    tokens: z.object({ input: z.int(), output: z.int(), estimated: z.boolean() }).nullable(),
    cost_micros: z.number().nullable(),
    duration_ms: z.number().nullable(),
    captured: z.boolean().describe('Whether its arguments and result were kept'),
    tried_by: z.string().nullable().describe('The person who made the call from the console'),
    tried_by_name: z.string().nullable(),
  })
  .meta({ id: 'Request' });

const moment = z.iso.datetime({ offset: true });

export const requestScope = z.object({
  agent: z.string().optional(),
  team: z.string().optional(),
  connector: z
    .string()
    .regex(/^[^/]+$/, 'Write the name of a connector')
    .optional(),
  resource: z.string().optional(),
  since: moment.optional(),
  until: moment.optional().describe('The first moment that is left out'),
});

export const requestFilter = requestScope.extend({
  outcome: z.enum(OUTCOMES).optional(),
  error_code: z.string().optional(),
  approval_id: z.string().optional(),
  run_id: z.string().optional(),
});

const capture = z.strictObject({ enabled: z.boolean() });

export const requestRoutes = {
  'GET /api/requests': {
    summary: 'List the records of calls',
    access: 'requests.read',
    scoped: true,
    query: pageQuery.extend(requestFilter.shape),
    reply: pageSchema(request),
  },
  'GET /api/requests.jsonl': {
    summary: 'Export the records of calls as JSON Lines',
    access: 'requests.read',
    scoped: true,
    query: requestFilter,
    streams: 'application/jsonl',
  },
  'GET /api/requests.csv': {
    summary: 'Export the records of calls as CSV',
    access: 'requests.read',
    scoped: true,
    query: requestFilter,
    streams: 'text/csv',
  },
  'GET /api/requests/{id}': {
    summary: 'Show the record of a call',
    access: 'requests.read',
    scoped: true,
    reply: request,
  },
  'GET /api/requests/{id}/content': {
    summary: 'Show what a call sent and what came back, after masking and redaction',
    access: 'requests.content.read',
    scoped: true,
    reply: z.object({
      arguments: z.unknown(),
      result: z.unknown().describe('The result that the agent got, or null'),
      error: z.unknown().describe('The JSON-RPC error that the agent got, or null'),
    }),
  },
  'GET /api/capture': {
    summary: 'Whether the arguments and results of calls are kept',
    access: 'signed-in',
    reply: capture,
  },
  'PUT /api/capture': {
    summary: 'Start or stop keeping the arguments and results of calls',
    access: 'organization.settings.manage',
    body: capture,
    reply: capture,
  },
} satisfies RouteTable;
