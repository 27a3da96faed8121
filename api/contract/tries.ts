import { z } from 'zod';
import { OUTCOMES } from '../../core/records/model.ts';
import type { RouteTable } from './route.ts';

export const tried = z
  .object({
    request_id: z.string(),
    approval_id: z.string().nullable().describe('Set if it waits, or waited, for approval'),
    outcome: z.enum(OUTCOMES),
    error_code: z.string().nullable(),
    result: z.unknown().describe('The result that the agent would get, or null'),
    error: z.unknown().describe('The JSON-RPC error that the agent would get, or null'),
  })
  .meta({ id: 'Try' });

export const tryRoutes = {
  'POST /api/agents/{name}/tries': {
    summary: 'Try a tool as an agent',
    access: 'agents.manage',
    scoped: true,
    keepsDigits: true,
    body: z.strictObject({
      connector: z.string().min(1).max(128),
      tool: z.string().min(1).max(1_000).describe('Its name on its server'),
      arguments: z.unknown().default({}),
    }),
    reply: tried,
  },
  'GET /api/agents/{name}/tries/{approval_id}': {
    summary: 'Show what became of a try of yours that waited for approval',
    access: 'agents.manage',
    scoped: true,
    reply: tried,
  },
} satisfies RouteTable;
