import { z } from 'zod';
import { OBSTACLES, type Obstacle } from '../../core/approvals/approvers.ts';
import { APPROVAL_STATUSES } from '../../core/approvals/model.ts';
import { ACTION_TYPES } from '../../core/tools/model.ts';
import { delivery } from './notices.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const status = z.enum(APPROVAL_STATUSES);
const decision = z.object({ by: z.string(), at: timestamp, note: z.string().nullable() });

export const approval = z
  .object({
    id: z.string(),
    status,
    agent: z.string(),
    team: z.string(),
    owner_name: z.string().nullable().describe('The person whose personal agent it is'),
    tried_by_name: z.string().nullable().describe('Who made the call from the console'),
    resource: z.string(),
    connector: z.string(),
    tool: z.string(),
    tool_title: z.string().nullable(),
    tool_description: z.string().nullable(),
    action_type: z.enum(ACTION_TYPES),
    arguments: z.unknown().describe('In a list, null when the call is larger than 256 KiB'),
    arguments_bytes: z.int(),
    other_params: z
      .unknown()
      .describe('What else the server is sent, such as `_meta`. Null wherever `arguments` is'),
    other_params_bytes: z.int(),
    approvals_needed: z.int(),
    approvals: z.array(
      decision.extend({
        lapsed: z.boolean().describe('Its giver may no longer decide, so it does not count'),
      }),
    ),
    agent_waiting: z.boolean(),
    may_have_run: z
      .boolean()
      .describe('It was restored from a backup, and may have run since that'),
    identical_ran_at: timestamp.nullable(),
    created_at: timestamp,
    expires_at: timestamp,
    settled_at: timestamp.nullable(),
    decision: decision.extend({ note_shared: z.boolean() }).nullable(),
    reason: z.string().nullable(),
    request_id: z.string(),
  })
  .meta({ id: 'Approval' });

const approvalInFull = approval
  .extend({
    obstacle: z
      .object({ code: z.enum(Object.keys(OBSTACLES) as Obstacle[]), message: z.string() })
      .nullable()
      .describe('Why the viewer may not approve it. They may still deny it'),
    approvers_available: z.int().describe('How many more people could approve it'),
    notices: z.array(delivery),
  })
  .meta({ id: 'ApprovalInFull' });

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
  'GET /api/approvals/count': {
    summary: 'Count pending requests, up to 99',
    access: 'approvals.decide',
    scoped: true,
    reply: z.object({ pending: z.int(), is_more: z.boolean() }),
  },
  'GET /api/approvals/{id}': {
    summary: 'Show a request for approval',
    access: 'approvals.decide',
    scoped: true,
    reply: approvalInFull,
  },
  'POST /api/approvals/{id}/decision': {
    summary: 'Approve or deny a pending request',
    access: 'approvals.decide',
    scoped: true,
    body: z
      .strictObject({
        decision: z.enum(['approve', 'deny']),
        note: z.string().trim().max(2_000).optional(),
        share_note: z.boolean().optional().describe('With a denial: the agent is given the note'),
      })
      .refine(({ decision, share_note }) => decision === 'deny' || !share_note, {
        path: ['share_note'],
        error: 'Only the note of a denial can go to the agent',
      }),
    reply: approval,
  },
} satisfies RouteTable;
