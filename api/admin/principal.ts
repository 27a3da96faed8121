import type { Context } from 'koa';
import type { Attempt } from '../../core/people/attempts.ts';
import { apiTokenWith, hasExpired } from '../../core/people/api-tokens.ts';
import { OWNER_ID, type Person, type Principal } from '../../core/people/model.ts';
import { SESSION_MS } from '../../core/people/sessions.ts';
import type { Services } from '../../core/services.ts';
import type { Actor } from '../../core/trail/model.ts';
import { isSameToken } from '../../core/vault/tokens.ts';
import { bearerToken } from '../bearer.ts';
import { clientAddress } from '../client-address.ts';

const KNOWN_BROWSER_MS = 365 * 24 * 3_600_000;

const ADMIN_TOKEN: Principal = {
  id: OWNER_ID,
  name: 'Admin token',
  via: 'admin_token',
  role: 'owner',
  teams: [],
  permissions: [],
};

export function asPrincipal(person: Person, via: Principal['via'] = 'session'): Principal {
  const { id, name, email, role, teams, permissions } = person;
  return { id, name, email, role, teams, permissions, via };
}

export function actorOf({ id, name, email, via, token }: Principal): Actor {
  const person = via === 'admin_token' ? undefined : id;
  return { via, name, email, person, tokenName: token?.name };
}

export async function principalOf(
  ctx: Context,
  services: Services,
): Promise<Principal | undefined> {
  const { settings, organization } = services;
  const bearer = bearerToken(ctx.req);
  if (bearer && settings.adminToken && isSameToken(bearer, settings.adminToken)) return ADMIN_TOKEN;
  // A replica that has lost touch may not know that this person was removed.
  if (!organization.isCurrent) await organization.catchUp();
  if (bearer !== undefined) return bearerOf(ctx, services, bearer);
  const cookie = sessionCookie(ctx, services);
  const person = cookie === undefined ? undefined : await services.sessions.personOf(cookie);
  return person && asPrincipal(person);
}

function bearerOf(ctx: Context, services: Services, bearer: string): Principal | undefined {
  const { settings, organization, trail } = services;
  const token = apiTokenWith(organization.snapshot, bearer);
  const person = token && organization.snapshot.people.get(token.person);
  if (token && person && !hasExpired(token))
    return { ...asPrincipal(person, 'api_token'), token: { id: token.id, name: token.name } };
  trail.refuse({
    what: 'token',
    reason: token ? `The API token "${token.name}" has expired.` : 'It is no API token.',
    target: person?.email ?? 'The admin API',
    address: clientAddress(ctx.req, settings),
  });
  return undefined;
}

export function sessionCookie(ctx: Context, services: Services): string | undefined {
  return ctx.cookies.get(cookieName(services, 'session'));
}

/** Signs the browser in, in place of whoever it was signed in as. */
export async function openSession(
  ctx: Context,
  services: Services,
  person: Person,
  lifetimeMs = SESSION_MS,
): Promise<void> {
  const earlier = sessionCookie(ctx, services);
  if (earlier !== undefined) await services.sessions.close(earlier);
  const token = await services.sessions.open(person, lifetimeMs);
  setCookie(ctx, services, 'session', token, lifetimeMs);
  setCookie(ctx, services, 'browser', browserMark(services, person), KNOWN_BROWSER_MS);
}

/** Who is trying a password, as far as the limits on guessing go. */
export function attemptOf(ctx: Context, services: Services, email: string): Attempt {
  const person = services.organization.snapshot.peopleByEmail.one(email);
  const mark = ctx.cookies.get(cookieName(services, 'browser'));
  return {
    email,
    address: clientAddress(ctx.req, services.settings),
    isKnownBrowser: !!person && !!mark && isSameToken(mark, browserMark(services, person)),
  };
}

/** It opens nothing, and a new password ends it. */
function browserMark({ vault }: Services, { sessionStamp }: Person): string {
  return vault.sign('known browser', sessionStamp);
}

export function setCookie(
  ctx: Context,
  services: Services,
  purpose: string,
  value: string | null,
  maxAge?: number,
): void {
  // TLS usually ends at a proxy, so the public address says whether the browser uses it.
  ctx.cookies.secure = usesTls(services);
  ctx.cookies.set(cookieName(services, purpose), value, {
    httpOnly: true,
    sameSite: 'lax',
    maxAge,
  });
}

/**
 * Cookies ignore ports, so instances side by side each need names of their own. With the prefix,
 * a neighbouring subdomain cannot plant one.
 */
export function cookieName(services: Services, purpose: string): string {
  const instance = services.vault.sign('cookie name').slice(0, 8);
  return `${usesTls(services) ? '__Host-' : ''}sluice_${purpose}_${instance}`;
}

function usesTls({ settings }: Services): boolean {
  return settings.publicUrl.startsWith('https:');
}
