import type { Context } from 'koa';
import { OWNER_ID, type Principal } from '../../core/people/model.ts';
import { SESSION_MS } from '../../core/people/sessions.ts';
import type { Services } from '../../core/services.ts';
import { isSameToken } from '../../core/vault/tokens.ts';
import { bearerToken } from '../bearer.ts';

const ADMIN_TOKEN: Principal = { id: OWNER_ID, name: 'Admin token', permissions: 'all' };

export async function principalOf(
  ctx: Context,
  services: Services,
): Promise<Principal | undefined> {
  const { adminToken } = services.settings;
  const bearer = bearerToken(ctx.req);
  if (bearer !== undefined)
    return adminToken && isSameToken(bearer, adminToken) ? ADMIN_TOKEN : undefined;
  const cookie = sessionCookie(ctx, services);
  return cookie === undefined ? undefined : services.sessions.personOf(cookie);
}

export function sessionCookie(ctx: Context, services: Services): string | undefined {
  return ctx.cookies.get(cookieName(services));
}

export function setSessionCookie(ctx: Context, services: Services, token: string | null): void {
  // TLS usually ends at a proxy, so the public address says whether the browser uses it.
  ctx.cookies.secure = services.settings.publicUrl.startsWith('https:');
  ctx.cookies.set(cookieName(services), token, {
    httpOnly: true,
    sameSite: 'lax',
    maxAge: SESSION_MS,
  });
}

/** Cookies ignore ports, so instances side by side each need a name of their own. */
function cookieName({ vault }: Services): string {
  return `sluice_${vault.sign('cookie name').slice(0, 8)}`;
}
