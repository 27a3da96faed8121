import { z } from 'zod';
import { PERMISSIONS } from '../../core/people/model.ts';
import type { RouteTable } from './route.ts';

const email = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(/^[^\s@]+@[^\s@]+$/, 'Enter an e-mail address');

export const person = z
  .object({
    id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    permissions: z.array(z.enum(PERMISSIONS)),
  })
  .meta({ id: 'Person' });

export const sessionRoutes = {
  'GET /api/session': {
    summary: 'Who is signed in, and whether Sluice still needs its owner',
    access: 'open',
    reply: z.object({ needs_setup: z.boolean(), person: person.nullable() }),
  },
  'POST /api/setup': {
    summary: 'Create the owner with the token from the set-up link, and sign in',
    access: 'open',
    status: 201,
    body: z.strictObject({
      token: z.string().max(200),
      name: z.string().trim().min(1, 'Enter your name').max(100),
      email,
      password: z.string().min(10, 'Use at least 10 characters').max(1_000),
    }),
    reply: person,
  },
  'POST /api/session': {
    summary: 'Sign in',
    access: 'open',
    body: z.strictObject({ email, password: z.string().max(1_000) }),
    reply: person,
  },
  'DELETE /api/session': { summary: 'Sign out', access: 'signed-in' },
} satisfies RouteTable;
