import { z } from 'zod';
import { DIMENSIONS } from '../../core/observe/overview.ts';
import { TROUBLES } from '../../core/observe/tally.ts';
import { OUTCOMES } from '../../core/records/model.ts';
import { requestScope } from './requests.ts';
import { type RouteTable, timestamp } from './route.ts';

const percentiles = z.object({ p50: z.number(), p95: z.number(), p99: z.number() }).nullable();

export const figures = z
  .object({
    calls: z.int(),
    errors: z.int().describe('Failed, unknown, or not sent because a server or Sluice was unwell'),
    refusals: z.int().describe('Stopped by a grant, a rule, a limit or a person'),
    cost_micros: z.number(),
    latency_ms: percentiles.describe('Of the calls that were dispatched; estimates'),
    approval_wait_ms: percentiles.describe('From asking to a decision; estimates'),
  })
  .meta({ id: 'Figures' });

export const order = z.enum(['errors', 'calls', 'refusals', 'latency', 'approval_wait', 'cost']);

export const observeRoutes = {
  'GET /api/overview': {
    summary: 'Count the calls of a period: in all, over time, by group and by what went wrong',
    access: 'requests.read',
    scoped: true,
    query: requestScope.extend({
      hours: z.coerce
        .number<number>()
        .positive()
        .default(24)
        .describe('The length, without `since`'),
      by: z.enum(DIMENSIONS).default('connector'),
      order: order.default('errors'),
    }),
    reply: z.object({
      since: timestamp,
      until: timestamp,
      step_s: z.int(),
      total: figures,
      points: z.array(figures.extend({ at: timestamp })),
      by: z.enum(DIMENSIONS),
      group_count: z.int(),
      groups: z
        .array(
          figures.extend({
            name: z.string(),
            trend: z.object({ calls: z.array(z.int()), errors: z.array(z.int()) }),
          }),
        )
        .describe('The first 50 in that order'),
      causes: z
        .array(
          z.object({
            kind: z.enum(TROUBLES),
            source: z.string().describe('A connector, or `model:<id>`'),
            outcome: z.enum(OUTCOMES),
            error_code: z.string().nullable(),
            calls: z.int(),
          }),
        )
        .describe('The 10 commonest of each kind'),
    }),
  },
  'GET /api/workflow-pages/{kind}/{id}': {
    summary: 'Where the Temporal UI shows the workflows of an `approval` or a `connector`',
    access: 'organization.settings.manage',
    reply: z.object({ url: z.string().nullable().describe('Null if no Temporal UI is known') }),
  },
} satisfies RouteTable;
