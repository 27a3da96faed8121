import { z } from 'zod';
import {
  email,
  extraPermissions,
  memberships,
  membershipView,
  newPassword,
  personName,
  role,
  teamStanding,
} from './person-fields.ts';
import { pageQuery, pageSchema, type RouteTable, timestamp } from './route.ts';

const MANAGE = 'people.manage';

export const person = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string(),
    role,
    teams: z.array(membershipView),
    permissions: extraPermissions.describe('Given beyond the role, across the organization'),
    status: z.enum(['invited', 'active']),
    has_password: z.boolean(),
    uses_sso: z.boolean(),
    link_expires_at: timestamp.nullable().describe('Of their open invitation or reset link'),
    manageable: z.boolean().describe('Whether the caller may change, reset and remove them'),
    agents: z.array(z.string()),
    connectors: z.array(z.string()),
    created_at: timestamp,
  })
  .meta({ id: 'Person' });

export const member = membershipView.omit({ team: true }).extend({
  id: z.string(),
  name: z.string(),
  email: z.string(),
  status: person.shape.status,
});

export const apiToken = z
  .object({
    id: z.string(),
    name: z.string(),
    hint: z.string(),
    created_at: timestamp,
    expires_at: timestamp.nullable(),
  })
  .meta({ id: 'ApiToken' });

const personWithLink = person.extend({ link: z.string().describe('Shown only this once') });

export const peopleRoutes = {
  'GET /api/roles': {
    summary: 'For each role, the permissions that it lacks and that can be given on top of it',
    access: 'signed-in',
    reply: z.object({
      organization: z.record(role, extraPermissions),
      team: z.record(membershipView.shape.role, membershipView.shape.permissions),
    }),
  },
  'GET /api/people': {
    summary: 'List people',
    access: MANAGE,
    query: pageQuery.extend({ search: z.string().max(254).optional() }),
    reply: pageSchema(person),
  },
  'POST /api/people': {
    summary: 'Invite a person',
    access: MANAGE,
    status: 201,
    body: z.strictObject({
      email,
      name: personName.optional(),
      role: role.default('member'),
      teams: memberships.default([]),
      permissions: extraPermissions.default([]),
    }),
    reply: personWithLink,
  },
  'GET /api/people/{id}': {
    summary: 'Show a person',
    access: MANAGE,
    reply: person.extend({
      authorized_connectors: z
        .array(z.string())
        .describe('Shared ones whose OAuth authorization ends if they no longer manage settings'),
    }),
  },
  'PATCH /api/people/{id}': {
    summary: 'Change a person',
    access: MANAGE,
    body: z
      .strictObject({
        email,
        name: personName,
        role,
        teams: memberships,
        permissions: extraPermissions,
      })
      .partial(),
    reply: person,
  },
  'POST /api/people/{id}/link': {
    summary: "Reset a person's password, or renew their invitation",
    access: MANAGE,
    reply: personWithLink,
  },
  'DELETE /api/people/{id}': { summary: 'Remove a person', access: MANAGE },

  'GET /api/teams/{id}/members': {
    summary: "List a team's members",
    access: 'team.members.manage',
    scoped: true,
    query: pageQuery,
    reply: pageSchema(member),
  },
  'PUT /api/teams/{id}/members/{person}': {
    summary: "Set a person's role in a team",
    access: 'team.members.manage',
    scoped: true,
    body: teamStanding,
    reply: member,
  },
  'DELETE /api/teams/{id}/members/{person}': {
    summary: 'Take a person out of a team',
    access: 'team.members.manage',
    scoped: true,
  },

  'GET /api/account': { summary: 'Show your own account', access: 'signed-in', reply: person },
  'PATCH /api/account': {
    summary: 'Change your name',
    access: 'signed-in',
    body: z.strictObject({ name: personName }),
    reply: person,
  },
  'PUT /api/account/password': {
    summary: 'Change your password',
    access: 'signed-in',
    body: z.strictObject({ current_password: z.string().max(1_000), password: newPassword }),
  },
  'GET /api/account/tokens': {
    summary: 'List your API tokens',
    access: 'signed-in',
    query: pageQuery,
    reply: pageSchema(apiToken),
  },
  'POST /api/account/tokens': {
    summary: 'Create an API token',
    access: 'signed-in',
    status: 201,
    body: z.strictObject({
      name: personName,
      expires_in_days: z.int().min(1).max(3_650).nullable().default(90),
    }),
    reply: apiToken.extend({ token: z.string().describe('Shown only this once') }),
  },
  'DELETE /api/account/tokens/{id}': { summary: 'Revoke an API token', access: 'signed-in' },
} satisfies RouteTable;
