import { z } from 'zod';
import { TEAM_ROLES } from '../../core/people/model.ts';
import { ADMISSIONS } from '../../core/people/sso/model.ts';
import type { RouteTable } from './route.ts';

const text = (most: number) => z.string().trim().min(1, 'Required').max(most);

const mapping = z.strictObject({
  group: text(500),
  team: z.string().max(64).nullable().default(null).describe('Null for the organization'),
  role: z.enum(TEAM_ROLES).default('member'),
});

const settings = z.strictObject({
  label: text(40).default('single sign-on').describe('Ends the words "Sign in with"'),
  issuer: text(2_000).refine(
    (issuer) => /^https?:\/\/[^?#@]+$/.test(issuer) && URL.canParse(issuer),
    'Enter an address such as https://login.example.com',
  ),
  client_id: text(500),
  scope: text(1_000)
    .refine((scope) => scope.split(/\s+/).includes('openid'), 'Include openid')
    .default('openid email profile'),
  groups_claim: text(200).default('groups'),
  mappings: z.array(mapping).max(2_000).default([]),
  admits: z.enum(ADMISSIONS).default('mapped').describe('Who gets an account without invitation'),
  vouches_for_email: z
    .boolean()
    .default(false)
    .describe('Count an address as verified when the provider sends no email_verified'),
  required: z.boolean().default(false).describe('Turns passwords off for all but owners'),
});

export const singleSignOn = z
  .object({
    redirect_uri: z.string(),
    provider: settings.extend({ has_client_secret: z.boolean() }).nullable(),
  })
  .meta({ id: 'SingleSignOn' });

export const ssoRoutes = {
  'GET /api/sso': {
    summary: 'Show how single sign-on is set up',
    access: 'sign_in.manage',
    reply: singleSignOn,
  },
  'PUT /api/sso': {
    summary: 'Set up single sign-on',
    access: 'sign_in.manage',
    body: settings.extend({
      client_secret: z
        .string()
        .trim()
        .max(2_000)
        .optional()
        .describe('Left out, the stored one stays. Empty for a public client'),
    }),
    reply: singleSignOn,
  },
  'DELETE /api/sso': { summary: 'Turn single sign-on off', access: 'sign_in.manage' },
  'GET /api/sso/start': {
    summary: 'Send the browser to the identity provider',
    access: 'open',
    query: z.object({ next: z.string().max(2_000).default('/') }),
    streams: 'text/html',
  },
  'GET /api/sso/callback': {
    summary: 'Sign in through the identity provider',
    access: 'open',
    streams: 'text/html',
  },
} satisfies RouteTable;
