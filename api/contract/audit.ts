import { z } from 'zod';
import { type RouteTable, timestamp } from './route.ts';

export const auditRoutes = {
  'GET /api/audit': {
    summary: 'How long calls are kept, and how their records last verified',
    access: 'requests.read',
    reply: z.object({
      retention_days: z.number().nullable().describe('Null while calls are kept for ever'),
      removed_before: timestamp.nullable().describe('Earlier calls are past retention'),
      last_verification: z
        .object({ at: timestamp, records: z.int(), findings: z.int() })
        .nullable(),
    }),
  },
} satisfies RouteTable;
