import { z } from 'zod';
import type { RouteTable } from './route.ts';

export const helpRoutes = {
  'GET /api/requests/{id}/help': {
    summary: 'What to do about a call that Sluice turned down, and whom to ask',
    access: 'requests.read',
    scoped: true,
    reply: z.object({
      advice: z.string().nullable().describe('Null unless Sluice itself turned it down'),
      people: z
        .array(z.object({ id: z.string(), name: z.string(), email: z.string() }))
        .describe("Up to five who can help, those of the agent's team first"),
      viewer_can_help: z.boolean(),
    }),
  },
} satisfies RouteTable;
