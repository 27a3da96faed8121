import { z } from 'zod';
import {
  GRANTABLE_PERMISSIONS,
  ROLES,
  TEAM_PERMISSIONS,
  TEAM_ROLES,
} from '../../core/people/model.ts';

export const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@<>,;]+@[^\s@<>,;]+$/, 'Enter one e-mail address, such as name@example.com');

export const personName = z.string().trim().min(1, 'Enter a name').max(100);
export const newPassword = z.string().min(10, 'Use at least 10 characters').max(1_000);
export const role = z.enum(ROLES);
export const extraPermissions = z.array(z.enum(GRANTABLE_PERMISSIONS)).max(50);

export const teamStanding = z.strictObject({
  role: z.enum(TEAM_ROLES).default('member'),
  permissions: z.array(z.enum(TEAM_PERMISSIONS)).max(50).default([]),
});

export const memberships = z
  .array(teamStanding.extend({ team: z.string().max(64) }))
  .max(1_000)
  .refine(
    (teams) => new Set(teams.map(({ team }) => team)).size === teams.length,
    'Name each team once',
  );

export const membershipView = z.object({
  team: z.string(),
  role: z.enum(TEAM_ROLES),
  permissions: z.array(z.enum(TEAM_PERMISSIONS)),
});
