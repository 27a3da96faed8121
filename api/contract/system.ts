import { z } from 'zod';
import type { RouteTable } from './route.ts';

export const systemRoutes = {
  'GET /api/openapi.json': {
    summary: 'This description',
    access: 'open',
    reply: z.looseObject({}),
  },
  'GET /api/instance': {
    summary: 'The version, and the address that agents use',
    access: 'signed-in',
    reply: z.object({ version: z.string(), public_url: z.string() }),
  },
  'GET /api/events': {
    summary:
      'Events named `approvals` and `organization`, with no content, each saying "read again"',
    access: 'signed-in',
    streams: 'text/event-stream',
  },
} satisfies RouteTable;
