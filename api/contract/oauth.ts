import { z } from 'zod';
import { CLIENT_KINDS, GRANT_STATES } from '../../core/oauth/model.ts';
import { type RouteTable, timestamp } from './route.ts';

const word = z.string().max(4_096);

export const oauthForm = z
  .strictObject({
    client_id: word.describe('Of an app of your own. With none, Sluice introduces itself'),
    client_secret: word.describe('In an edit, left out keeps the one that this client ID has'),
    scope: word.describe('Replaces the scope that the server asks for'),
  })
  .partial();

export const oauthOffer = z
  .object({
    issuer: z.string(),
    scope: z.string().nullable(),
    dynamic_registration: z.boolean(),
    client_id_metadata_documents: z.boolean(),
    needs_own_app: z.boolean(),
    redirect_uri: z.string().describe('What to register for an app of your own'),
  })
  .meta({ id: 'OAuthOffer' });

export const oauthSettings = z.object({
  client_id: z.string().nullable(),
  client_secret: z.string().nullable().describe('A `secret://` reference'),
  scope: z.string().nullable(),
});

export const authorization = z
  .object({
    state: z.enum(GRANT_STATES),
    issuer: z.string().nullable(),
    client: z.enum(CLIENT_KINDS).nullable(),
    scope: z.string().nullable(),
    missing_scope: z.string().nullable().describe('What the server has asked for since'),
    authorized_by: z.string().nullable(),
    authorized_at: timestamp.nullable(),
    expires_at: timestamp.nullable().describe('Of the current access token'),
    renews_at: timestamp.nullable(),
    renewable: z.boolean(),
    error: z.string().nullable().describe('Why it expired, or why the last renewal failed'),
  })
  .meta({ id: 'Authorization' });

export const oauthRoutes = {
  'POST /api/connectors/{name}/authorize': {
    summary: 'Begin an OAuth authorization, which only you can finish',
    access: 'connectors.manage',
    scoped: true,
    reply: z.object({ authorize_url: z.string() }),
  },
  'GET /api/oauth': {
    summary: 'Show what to register with a vendor for an OAuth app of your own',
    access: 'signed-in',
    reply: z.object({ redirect_uri: z.string() }),
  },
  'GET /api/oauth/callback': {
    summary: 'Finish an OAuth authorization as the person who began it, and go to its connector',
    // Open so that a browser with no session is sent to sign in, not shown an error.
    access: 'open',
    query: z.object({
      state: word.default(''),
      code: z.string().optional(),
      iss: word.optional(),
      error: word.optional(),
    }),
    streams: 'text/html',
  },
  'GET /api/oauth/client.json': {
    summary: "Sluice's client ID metadata document, if its public URL is https",
    access: 'open',
    reply: z.looseObject({ client_id: z.string(), redirect_uris: z.array(z.string()) }),
  },
} satisfies RouteTable;
