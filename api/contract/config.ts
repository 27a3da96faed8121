import { z } from 'zod';
import { CLASSIFICATIONS } from '../../core/tools/model.ts';
import { type RouteTable, timestamp } from './route.ts';

const MANAGE = 'organization.settings.manage';

export const configRoutes = {
  'GET /api/config/status': {
    summary: 'The stored revision, the one that each running process holds, and the applied file',
    access: 'signed-in',
    reply: z.discriminatedUnion('available', [
      z.object({
        available: z.literal(true),
        revision: z.int(),
        files_only: z.boolean(),
        file: z
          .object({
            name: z.string(),
            sha256: z.string(),
            applied_at: timestamp,
            revision: z.int(),
          })
          .nullable()
          .describe('The last file that changed anything'),
        processes: z.array(
          z.object({
            id: z.string(),
            role: z.enum(['all', 'api', 'worker']),
            host: z.string(),
            revision: z.int(),
            seen_at: timestamp,
          }),
        ),
      }),
      z
        .object({ available: z.literal(false), message: z.string() })
        .describe('For whoever does not manage settings'),
    ]),
  },
  'GET /api/config/export': {
    summary: 'The organization as a file which, applied, changes nothing',
    access: MANAGE,
    query: z.object({
      take_over: z.stringbool().default(false).describe('Leave nothing to the console'),
    }),
    reply: z.object({ yaml: z.string() }),
  },
  'GET /api/config/schema.json': {
    summary: "The JSON Schema of an organization's file, for editors",
    access: 'open',
    reply: z.looseObject({}),
  },
  'POST /api/connectors/{name}/declare': {
    summary: "The connector's `tools:` block for the organization's file. It writes nothing",
    access: MANAGE,
    changesNothing: true,
    body: z.strictObject({
      tools: z
        .array(
          z.strictObject({
            name: z.string().max(256),
            classification: z.enum(CLASSIFICATIONS).optional(),
          }),
        )
        .optional()
        .describe('The new and drifted tools to take in; left out, all of them'),
    }),
    reply: z.object({
      yaml: z.string(),
      omitted: z.array(z.string()).describe('Declared tools that the server no longer lists'),
    }),
  },
} satisfies RouteTable;
