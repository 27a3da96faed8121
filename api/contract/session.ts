import { z } from 'zod';
import { PERMISSIONS } from '../../core/people/model.ts';
import { email, membershipView, newPassword, personName, role } from './person-fields.ts';
import type { RouteTable } from './route.ts';

const permissions = z.array(z.enum(PERMISSIONS));
const linkToken = z.string().trim().max(200);

export const person = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    role,
    permissions: permissions.describe('What they hold across the organization'),
    teams: z
      .array(membershipView.extend({ permissions }))
      .describe('Their teams, with what they hold within each'),
    own_permissions: permissions.describe('What they hold over their own agents and connectors'),
  })
  .meta({ id: 'SignedInPerson' });

export const sessionRoutes = {
  'GET /api/session': {
    summary: 'Who is signed in, and whether Sluice still needs its owner',
    access: 'open',
    query: z.object({
      error: z.string().max(100).optional().describe('The code that single sign-on came back with'),
    }),
    reply: z.object({
      needs_setup: z.boolean(),
      person: person.nullable(),
      sso: z
        .object({
          label: z.string(),
          start_url: z.string(),
          required: z.boolean(),
          refusal: z.string().optional().describe('That code in words'),
        })
        .optional()
        .describe('Only if single sign-on is set up'),
    }),
  },
  'POST /api/setup': {
    summary: 'Create the owner with the token from the set-up link, and sign in',
    access: 'open',
    status: 201,
    body: z.strictObject({ token: linkToken, name: personName, email, password: newPassword }),
    reply: person,
  },
  'POST /api/session': {
    summary: 'Sign in',
    access: 'open',
    body: z.strictObject({ email, password: z.string().max(1_000) }),
    reply: person,
  },
  'DELETE /api/session': { summary: 'Sign out', access: 'signed-in' },
  'POST /api/join/preview': {
    summary: 'Say whose invitation or reset link this is',
    access: 'open',
    changesNothing: true,
    body: z.strictObject({ token: linkToken }),
    reply: z.object({
      name: z.string(),
      email: z.string(),
      kind: z.enum(['invitation', 'reset']),
      takes_password: z.boolean().describe('False where single sign-on is required'),
    }),
  },
  'POST /api/join': {
    summary: 'Choose a password with an invitation or reset link, and sign in',
    access: 'open',
    body: z.strictObject({ token: linkToken, password: newPassword, name: personName.optional() }),
    reply: person,
  },
} satisfies RouteTable;
