import { z } from 'zod';
import { SANDBOX_FAILURE_CODES, SANDBOX_STAGES } from '../../core/sandbox/driver.ts';
import { SANDBOX_STATES } from '../../core/sandbox/model.ts';
import { type RouteTable, timestamp } from './route.ts';

export const progressId = z
  .string()
  .regex(/^[\w-]{8,64}$/)
  .optional()
  .describe('For a local server: an id of your choice for `GET /api/sandbox-tests/{id}`');

const failureCode = z.enum(SANDBOX_FAILURE_CODES);

export const traces = z.object({
  output: z.array(z.string()).describe('The last lines that it printed, with its secrets masked'),
  refusals: z.array(
    z.object({
      host: z.string(),
      port: z.int().nullable().describe('Null when the server only looked the name up'),
      reason: z.enum(['undeclared', 'forbidden_address']),
      count: z.int(),
      last_at: timestamp,
      allow: z.string().nullable().describe('What to add to `egress`; null if nothing would help'),
    }),
  ),
});

export const sandboxFault = traces.extend({ code: failureCode });

export const sandbox = traces
  .extend({
    state: z.enum(SANDBOX_STATES),
    stage: z.enum(SANDBOX_STAGES).nullable().describe('While it is starting'),
    driver: z.string().nullable(),
    started_at: timestamp.nullable(),
    failure: z
      .object({ code: failureCode, message: z.string(), at: timestamp })
      .nullable()
      .describe('The last one'),
    retry_at: timestamp.nullable(),
  })
  .meta({ id: 'Sandbox' });

const MANAGE = 'organization.settings.manage';

export const sandboxRoutes = {
  'GET /api/connectors/{name}/sandbox': {
    summary:
      "Show a local server's state, the end of its output, and the hosts that it was refused",
    access: MANAGE,
    reply: sandbox,
  },
  'POST /api/connectors/{name}/sandbox/restart': {
    summary: 'Have a local server started anew, without waiting for it',
    access: MANAGE,
    reply: sandbox,
  },
  'GET /api/sandbox-tests/{id}': {
    summary: "Show how far a test's temporary sandbox has come, by its `progress_id`",
    access: MANAGE,
    reply: sandbox,
  },
} satisfies RouteTable;
