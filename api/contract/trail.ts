import { z } from 'zod';
import { CHANNELS, TRAIL_OUTCOMES } from '../../core/trail/model.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const moment = z.iso.datetime({ offset: true });

const change = z.object({
  kind: z.string(),
  id: z.string(),
  name: z.string(),
  type: z.enum(['created', 'changed', 'removed']),
});

export const listedEntry = z.object({
  id: z.string(),
  at: timestamp,
  actor: z.object({
    via: z.enum(CHANNELS),
    name: z.string(),
    person: z.string().nullable(),
    email: z.string().nullable(),
    token_name: z.string().nullable(),
    address: z.string().nullable(),
  }),
  action: z.string().describe('A route, a command, or the kind of refusal'),
  summary: z.string().describe('What happened, in words that may change; match on action'),
  target: z.string().nullable(),
  outcome: z.enum(TRAIL_OUTCOMES),
  reason: z.string().nullable(),
  count: z.int().describe('How many like refusals it stands for'),
  change_count: z.int(),
  changes: z.array(change).describe('The first three'),
});

const entry = listedEntry
  .extend({
    changes: z.array(
      change.extend({
        fields: z.array(z.object({ field: z.string(), before: z.unknown(), after: z.unknown() })),
      }),
    ),
  })
  .meta({ id: 'TrailEntry' });

export const trailRoutes = {
  'GET /api/trail': {
    summary: 'List administrative writes, sign-ins and refusals',
    access: 'trail.read',
    query: pageQuery.extend({
      person: z.string().max(254).optional().describe('Who did it: an id or an e-mail address'),
      via: z.enum(CHANNELS).optional(),
      outcome: z.enum(TRAIL_OUTCOMES).optional(),
      kind: z.string().max(100).optional().describe('Of a thing that changed, such as agents'),
      name: z.string().max(400).optional().describe('Of a thing that changed'),
      since: moment.optional(),
      until: moment.optional(),
    }),
    reply: pageSchema(listedEntry),
  },
  'GET /api/trail/{id}': {
    summary: 'Show an entry of the trail, with each field before and after',
    access: 'trail.read',
    reply: entry,
  },
} satisfies RouteTable;
