import type { Context } from 'koa';
import type { z } from 'zod';
import { admit } from '../../core/people/sso/admit.ts';
import { ATTEMPT_MS, beginSignIn, openAttempt, provenClaims } from '../../core/people/sso/flow.ts';
import { providerOf, SSO_ID, SsoRefusal } from '../../core/people/sso/model.ts';
import { redirectUriOf, saveProvider } from '../../core/people/sso/provider.ts';
import type { Services } from '../../core/services.ts';
import { clientAddress } from '../client-address.ts';
import type * as contract from '../contract/sso.ts';
import type { Handlers } from './handler.ts';
import { cookieName, setCookie } from './principal.ts';
import { signIn } from './session.ts';

/** Sluice hears of a lost group or a closed account only at a sign-in, so it asks again soon. */
const SSO_SESSION_MS = 12 * 3_600_000;

function ssoView({ organization, settings }: Services): z.output<typeof contract.singleSignOn> {
  const provider = providerOf(organization.snapshot);
  return {
    redirect_uri: redirectUriOf(settings.publicUrl),
    provider: provider
      ? {
          label: provider.label,
          issuer: provider.issuer,
          client_id: provider.clientId,
          has_client_secret: provider.sealedSecret !== undefined,
          scope: provider.scope,
          groups_claim: provider.groupsClaim,
          mappings: provider.mappings.map(({ group, team = null, role }) => ({
            group,
            team,
            role,
          })),
          admits: provider.admits,
          vouches_for_email: provider.vouchesForEmail,
          required: provider.isRequired,
        }
      : null,
  };
}

/** A link cannot make it another site. */
function ownAddress({ settings }: Services, next: string): string {
  const url = URL.parse(next, settings.publicUrl);
  return url?.origin === settings.publicUrl ? url.href : `${settings.publicUrl}/`;
}

/** Only a code travels in the address, so that no link can put its own words on the page. */
function turnAway(ctx: Context, services: Services, error: unknown, next = '/'): void {
  if (!(error instanceof SsoRefusal)) throw error;
  services.trail.refuse({
    what: 'sso',
    reason: error.message,
    target: error.target,
    address: clientAddress(ctx.req, services.settings),
  });
  ctx.redirect(`/sign-in?${new URLSearchParams({ error: error.code, next }).toString()}`);
}

export const ssoHandlers: Handlers<typeof contract.ssoRoutes> = {
  'GET /api/sso': ({ services }) => ssoView(services),

  'PUT /api/sso': async ({ body, services }) => {
    await saveProvider(services, {
      label: body.label,
      issuer: body.issuer,
      clientId: body.client_id,
      clientSecret: body.client_secret,
      scope: body.scope,
      groupsClaim: body.groups_claim,
      mappings: body.mappings.map(({ team, ...rest }) => ({ ...rest, team: team || undefined })),
      admits: body.admits,
      vouchesForEmail: body.vouches_for_email,
      isRequired: body.required,
    });
    return ssoView(services);
  },

  'DELETE /api/sso': ({ services }) =>
    services.organization.change((draft) => draft.remove('identityProviders', SSO_ID)),

  'GET /api/sso/start': async ({ query, services, ctx }) => {
    const next = ownAddress(services, query.next);
    try {
      const { url, sealedAttempt } = await beginSignIn(services, next);
      setCookie(ctx, services, 'attempt', sealedAttempt, ATTEMPT_MS);
      ctx.redirect(url);
    } catch (error) {
      turnAway(ctx, services, error, next);
    }
  },

  'GET /api/sso/callback': async ({ services, ctx }) => {
    const attempt = openAttempt(services, ctx.cookies.get(cookieName(services, 'attempt')));
    setCookie(ctx, services, 'attempt', null);
    try {
      const claims = await provenClaims(services, attempt, ctx.search);
      services.trail.identify({ via: 'identity_provider', name: 'Identity provider' });
      const person = await services.organization.change((draft) => admit(draft, claims));
      const summary = 'Signed in with single sign-on';
      await signIn(ctx, services, person, { summary, lifetimeMs: SSO_SESSION_MS });
      ctx.redirect(attempt?.next ?? '/');
    } catch (error) {
      turnAway(ctx, services, error, attempt?.next);
    }
  },
};
