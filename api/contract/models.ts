import { z } from 'zod';
import { identifier } from '../../core/config/schema.ts';
import { SOURCES } from '../../core/organization/names.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const MANAGE = 'organization.settings.manage';

const prices = z.strictObject({ input: z.int().min(0), output: z.int().min(0) });

export const model = z
  .object({
    id: z.string(),
    resource: z.string(),
    source: z.enum(SOURCES),
    base_url: z.string().nullable().describe(`Null without the permission ${MANAGE}`),
    upstream_model: z.string(),
    has_api_key: z.boolean(),
    micros_per_million_tokens: prices.nullable(),
    max_output_tokens: z.int().nullable(),
    teams: z.array(z.string()).describe('Those whose allowance has it'),
    created_at: timestamp,
  })
  .meta({ id: 'Model' });

const provider = z.strictObject({
  base_url: z.string().max(2_048).describe('Of an OpenAI-compatible API'),
  upstream_model: z.string().trim().min(1).max(200).describe("The provider's name for it"),
  api_key: z
    .string()
    .max(8_192)
    .nullish()
    .describe('Null is none. Left out, the stored key stays, unless the address changes'),
});

export const modelSettings = provider.extend({
  micros_per_million_tokens: prices.nullish().describe('With none, a spend cap refuses the model'),
  max_output_tokens: z
    .int()
    .min(1)
    .nullish()
    .describe('Under a spend cap, the limit of a request that sets none'),
});

export const modelRoutes = {
  'GET /api/models': {
    summary: 'List models',
    access: 'catalog.read',
    query: pageQuery,
    reply: pageSchema(model),
  },
  'POST /api/models': {
    summary: 'Add a model',
    access: MANAGE,
    status: 201,
    body: modelSettings.extend({ id: identifier }),
    reply: model,
  },
  'POST /api/models/test': {
    summary: 'Ask a provider for a few tokens. Nothing is stored or charged to a team',
    access: MANAGE,
    changesNothing: true,
    body: provider.extend({
      id: identifier.optional().describe('The model whose stored key to send'),
    }),
    reply: z.discriminatedUnion('ok', [
      z.object({ ok: z.literal(true), duration_ms: z.number(), reports_usage: z.boolean() }),
      z.object({ ok: z.literal(false), error: z.object({ status: z.int(), message: z.string() }) }),
    ]),
  },
  'GET /api/models/{id}': { summary: 'Show a model', access: 'catalog.read', reply: model },
  'PATCH /api/models/{id}': {
    summary: 'Change a model',
    access: MANAGE,
    body: modelSettings.partial(),
    reply: model,
  },
  'DELETE /api/models/{id}': { summary: 'Delete a model that no agent is granted', access: MANAGE },
} satisfies RouteTable;
