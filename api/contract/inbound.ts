import { z } from 'zod';
import { agentSettings } from './access.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const consentRequest = z
  .object({
    client: z.object({
      name: z.string().describe('As the client states it'),
      published_by: z.string().nullable().describe('The host of its client ID metadata document'),
    }),
    redirect_uri: z.string().describe('Where the code will go'),
    bridge: z.string().nullable().describe('The connector, if it asks for one alone'),
    teams: z
      .array(z.object({ id: z.string(), name: z.string(), allowance: z.array(z.string()) }))
      .describe('Those in which you may have an agent'),
  })
  .meta({ id: 'ConsentRequest' });

const { team, policy, authority } = agentSettings.shape;

export const inboundRoutes = {
  'GET /api/clients': {
    summary: 'List the clients that you have signed in. To revoke one, delete its agent',
    access: 'signed-in',
    query: pageQuery,
    reply: pageSchema(
      z.object({
        name: z.string().describe('As the client states it'),
        agent: z.string(),
        team: z.string(),
        created_at: timestamp,
      }),
    ),
  },
  'GET /api/consents/{id}': {
    summary: 'Show what a client asks for, to the browser that it sent here',
    access: 'signed-in',
    reply: consentRequest,
  },
  'POST /api/consents/{id}': {
    summary: 'Make a client one of your personal agents, or turn it down',
    access: 'signed-in',
    body: z.discriminatedUnion('decision', [
      z.strictObject({
        decision: z.literal('allow'),
        team,
        policy,
        authority: authority.default({}),
      }),
      z.strictObject({ decision: z.literal('deny') }),
    ]),
    reply: z.object({ continue_at: z.string().describe('Leads the browser back to the client') }),
  },
} satisfies RouteTable;
