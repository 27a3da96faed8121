import type { Context } from 'koa';
import type { z } from 'zod';
import { join, personWithLink } from '../../core/people/links.ts';
import { PERMISSIONS, type Person, type Principal } from '../../core/people/model.ts';
import { createOwner, needsOwner } from '../../core/people/owner.ts';
import { holdsOver, type Whose } from '../../core/people/permissions.ts';
import {
  mayUsePassword,
  providerOf,
  requirePasswordAllowed,
  SSO_REFUSALS,
} from '../../core/people/sso/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import type { Refusal } from '../../core/trail/refusals.ts';
import { clientAddress } from '../client-address.ts';
import type { person, sessionRoutes } from '../contract/session.ts';
import type { Handlers } from './handler.ts';
import {
  actorOf,
  asPrincipal,
  attemptOf,
  openSession,
  sessionCookie,
  setCookie,
} from './principal.ts';

function signedInView(principal: Principal): z.output<typeof person> {
  const { id, name, email = null, role } = principal;
  const heldOver = (whose: Whose) =>
    PERMISSIONS.filter((permission) => holdsOver(principal, permission, whose));
  return {
    id,
    name,
    email,
    role,
    permissions: heldOver({}),
    teams: principal.teams.map((own) => ({ ...own, permissions: heldOver({ team: own.team }) })),
    own_permissions: heldOver({ owner: id }),
  };
}

/** Runs a check of a stranger's credential, and puts its refusal in the trail. */
async function recordingRefusal<Result>(
  { ctx, services }: { ctx: Context; services: Services },
  refusal: Pick<Refusal, 'what' | 'target'>,
  check: () => Result | Promise<Result>,
): Promise<Result> {
  try {
    return await check();
  } catch (error) {
    const address = clientAddress(ctx.req, services.settings);
    if (error instanceof Problem)
      services.trail.refuse({ ...refusal, address, reason: error.message });
    throw error;
  }
}

/** A sign-in is in the trail before its cookie exists. */
export function signIn(
  ctx: Context,
  services: Services,
  who: Person,
  { summary = 'Signed in', lifetimeMs }: { summary?: string; lifetimeMs?: number } = {},
): Promise<z.output<typeof person>> {
  const principal = asPrincipal(who);
  const actor = { ...actorOf(principal), address: clientAddress(ctx.req, services.settings) };
  return services.trail.record({ actor, action: 'sign in', summary }, async () => {
    await openSession(ctx, services, who, lifetimeMs);
    return signedInView(principal);
  });
}

export const sessionHandlers: Handlers<typeof sessionRoutes> = {
  'GET /api/session': ({ query, principal, services: { organization, settings } }) => {
    const provider = providerOf(organization.snapshot);
    return {
      needs_setup: needsOwner(organization.snapshot),
      person: principal ? signedInView(principal) : null,
      // Under the public address, because the attempt's cookie must be where the provider sends people.
      sso: provider && {
        label: provider.label,
        start_url: `${settings.publicUrl}/api/sso/start`,
        required: provider.isRequired,
        refusal: new Map(Object.entries(SSO_REFUSALS)).get(query.error ?? ''),
      },
    };
  },

  'POST /api/setup': async (request) => {
    const { body, ctx, services } = request;
    const owner = await recordingRefusal(request, { what: 'link' }, () =>
      createOwner(services, body),
    );
    return signIn(ctx, services, owner);
  },

  'POST /api/session': async (request) => {
    const { body, ctx, services } = request;
    const { email, password } = body;
    const claimed = services.organization.snapshot.peopleByEmail.one(email);
    const attempt = attemptOf(ctx, services, email);
    // What was typed for an unknown address may be a password in the wrong field.
    const target = claimed?.email ?? 'An unknown address';
    const signedIn = await recordingRefusal(request, { what: 'sign_in', target }, async () => {
      if (!(await services.sessions.attempts.isRight(claimed, password, attempt)) || !claimed)
        throw new Problem(401, 'bad_credentials', 'The e-mail address or the password is wrong.');
      requirePasswordAllowed(services.organization.snapshot, claimed);
      return claimed;
    });
    return signIn(ctx, services, signedIn);
  },

  'DELETE /api/session': async ({ ctx, services }) => {
    await services.sessions.close(sessionCookie(ctx, services) ?? '');
    setCookie(ctx, services, 'session', null);
  },

  'POST /api/join/preview': async (request) => {
    const { snapshot } = request.services.organization;
    const invited = await recordingRefusal(request, { what: 'link' }, () =>
      personWithLink(snapshot, request.body.token),
    );
    return {
      name: invited.name,
      email: invited.email,
      kind: invited.joinedAt ? 'reset' : 'invitation',
      takes_password: mayUsePassword(snapshot, invited),
    };
  },

  'POST /api/join': async (request) => {
    const { body, ctx, services } = request;
    const joined = await recordingRefusal(request, { what: 'link' }, () => join(services, body));
    return signIn(ctx, services, joined);
  },
};
