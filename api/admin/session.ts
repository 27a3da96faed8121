import type { z } from 'zod';
import { holds, PERMISSIONS, type Principal } from '../../core/people/model.ts';
import { createOwner, needsOwner } from '../../core/people/owner.ts';
import type { person, sessionRoutes } from '../contract/session.ts';
import type { Handlers } from './handler.ts';
import { sessionCookie, setSessionCookie } from './principal.ts';

function personView(principal: Principal): z.output<typeof person> {
  const { id, name, email = null } = principal;
  return {
    id,
    name,
    email,
    permissions: PERMISSIONS.filter((permission) => holds(principal, permission)),
  };
}

export const sessionHandlers: Handlers<typeof sessionRoutes> = {
  'GET /api/session': ({ principal, services }) => ({
    needs_setup: needsOwner(services.organization.snapshot),
    person: principal ? personView(principal) : null,
  }),

  'POST /api/setup': async ({ body, ctx, services }) => {
    const owner = await createOwner(services, body);
    setSessionCookie(ctx, services, await services.sessions.open(owner));
    return personView(owner);
  },

  'POST /api/session': async ({ body, ctx, services }) => {
    const signedIn = await services.sessions.checkPassword(body.email, body.password, ctx.ip);
    setSessionCookie(ctx, services, await services.sessions.open(signedIn));
    return personView(signedIn);
  },

  'DELETE /api/session': async ({ ctx, services }) => {
    await services.sessions.close(sessionCookie(ctx, services) ?? '');
    setSessionCookie(ctx, services, null);
  },
};
