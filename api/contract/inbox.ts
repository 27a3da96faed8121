import { z } from 'zod';
import { INBOX_KINDS } from '../../core/checks/inbox.ts';
import { SOURCES } from '../../core/organization/names.ts';
import { tool } from './connectors.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

export const inboxItem = z
  .object({
    kind: z.enum(INBOX_KINDS),
    at: timestamp,
    connector: z.string(),
    source: z.enum(SOURCES),
    auth: z.string().describe('How the connector authenticates'),
    message: z.string().nullable(),
    tool: z.string().nullable(),
    review: tool.nullable().describe('The tool as its server now lists it'),
  })
  .meta({ id: 'InboxItem' });

export const inboxRoutes = {
  'GET /api/inbox': {
    summary: 'New tools, changed tools and expired authentication, each until its cause is gone',
    access: 'organization.settings.manage',
    query: pageQuery,
    reply: pageSchema(inboxItem),
  },
} satisfies RouteTable;
