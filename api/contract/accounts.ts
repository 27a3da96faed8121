import { z } from 'zod';
import { ACCOUNT_STATES } from '../../core/accounts/model.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const standing = { state: z.enum(ACCOUNT_STATES), connected_at: timestamp.nullable() };

export const account = z
  .object({
    connector: z.string(),
    host: z.string().describe('Where its tokens go'),
    way: z.enum(['oauth', 'token']),
    token_header: z.string().nullable().describe('Set if the token is not sent as a bearer token'),
    ...standing,
    scope: z.string().nullable(),
    missing_scope: z.string().nullable().describe('What the server has asked for since'),
    used_by: z.array(z.string()).describe('Your agents that act as this account'),
  })
  .meta({ id: 'Account' });

const connectedPerson = z
  .object({ person: z.string(), name: z.string(), email: z.string().nullable(), ...standing })
  .meta({ id: 'ConnectedPerson' });

export const accountRoutes = {
  'GET /api/accounts': {
    summary: 'List the connectors that you use with an account of your own',
    access: 'signed-in',
    query: pageQuery,
    reply: pageSchema(account),
  },
  'POST /api/accounts/{connector}/authorize': {
    summary: 'Begin to connect your own account by OAuth',
    access: 'signed-in',
    reply: z.object({ authorize_url: z.string() }),
  },
  'PUT /api/accounts/{connector}': {
    summary: 'Connect your own account with a token, which is tried first',
    access: 'signed-in',
    body: z.strictObject({ token: z.string().trim().min(1, 'Enter the token') }),
    reply: account,
  },
  'DELETE /api/accounts/{connector}': {
    summary: 'Disconnect your own account',
    access: 'signed-in',
  },
  'GET /api/connectors/{name}/accounts': {
    summary: 'List who has connected an account of their own',
    access: 'organization.settings.manage',
    query: pageQuery,
    reply: pageSchema(connectedPerson),
  },
  'DELETE /api/connectors/{name}/accounts/{person}': {
    summary: "Disconnect someone's own account",
    access: 'organization.settings.manage',
  },
} satisfies RouteTable;
