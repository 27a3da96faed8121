import { z } from 'zod';
import { APPROVAL_STATUSES } from '../../core/approvals/model.ts';
import { ACTION_TYPES } from '../../core/tools/model.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const status = z.enum(APPROVAL_STATUSES);

export const approval = z
  .object({
    id: z.string(),
    status,
    agent: z.string(),
    team: z.string(),
    resource: z.string(),
    connector: z.string(),
    tool: z.string(),
    tool_title: z.string().nullable(),
    tool_description: z.string().nullable(),
    action_type: z.enum(ACTION_TYPES),
    arguments: z.unknown().describe('In a list, null when they are larger than 256 KiB'),
    arguments_bytes: z.int(),
    agent_waiting: z.boolean(),
    identical_ran_at: timestamp.nullable(),
    created_at: timestamp,
    expires_at: timestamp,
    settled_at: timestamp.nullable(),
    decision: z.object({ by: z.string(), at: timestamp, note: z.string().nullable() }).nullable(),
    reason: z.string().nullable(),
    request_id: z.string(),
  })
  .meta({ id: 'Approval' });

export const approvalRoutes = {
  'GET /api/approvals': {
    summary: 'List requests for approval',
    access: 'approvals.decide',
    scoped: true,
    query: pageQuery.extend({
      status: z
        .string()
        .transform((list) => list.split(','))
        .pipe(z.array(status))
        .optional()
        .describe('One, or several with commas'),
      agent: z.string().optional(),
    }),
    reply: pageSchema(approval),
  },
  'GET /api/approvals/{id}': {
    summary: 'Show a request for approval',
    access: 'approvals.decide',
    scoped: true,
    reply: approval,
  },
  'POST /api/approvals/{id}/decision': {
    summary: 'Approve or deny a pending request',
    access: 'approvals.decide',
    scoped: true,
    body: z.strictObject({
      decision: z.enum(['approve', 'deny']),
      note: z.string().trim().max(2_000).optional(),
    }),
    reply: approval,
  },
} satisfies RouteTable;
