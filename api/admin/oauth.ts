import { authorizeAgain, readState } from '../../core/oauth/begin.ts';
import { metadataDocumentOf, redirectUriOf } from '../../core/oauth/client.ts';
import { type Callback, CallbackProblem, finishAuthorization } from '../../core/oauth/finish.ts';
import { managedConnector, managesConnector } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { clientAddress } from '../client-address.ts';
import type * as contract from '../contract/oauth.ts';
import type { Handlers } from './handler.ts';
import { actorOf } from './principal.ts';

function pageOfState(state: string): string {
  const { connector, isOwnAccount } = readState(state);
  const name = encodeURIComponent(connector);
  if (isOwnAccount) return `/connections?connect=${name}`;
  return name ? `/connectors/${name}` : '/connectors';
}

/** The callback is a GET that writes, so it puts itself into the trail. */
async function finishAs(
  services: Services,
  principal: Principal,
  callback: Callback,
  address: string,
): Promise<void> {
  const { connector: target, isOwnAccount } = readState(callback.state);
  const actor = { ...actorOf(principal), address };
  const summary = isOwnAccount ? 'Connected their own account by OAuth' : 'Authorized a connector';
  const deed = { actor, action: 'GET /api/oauth/callback', summary, target };
  try {
    const connector = services.organization.snapshot.connectors.get(target);
    // They may have lost the right since they began.
    if (connector && !isOwnAccount && !managesConnector(principal, connector))
      throw new CallbackProblem('wrong_person');
    await services.trail.record(deed, () => finishAuthorization(services, callback, principal.id));
  } catch (error) {
    if (error instanceof CallbackProblem && error.isSuspect)
      services.trail.refuse({ what: 'code', reason: error.message, target, actor, address });
    throw error;
  }
}

export const oauthHandlers: Handlers<typeof contract.oauthRoutes> = {
  'POST /api/connectors/{name}/authorize': async ({ params, principal, services }) => {
    await services.organization.catchUp();
    managedConnector(services.organization.snapshot, principal, params.name);
    return { authorize_url: await authorizeAgain(services, params.name, principal.id) };
  },

  'GET /api/oauth': ({ services }) => ({
    redirect_uri: redirectUriOf(services.settings.publicUrl),
  }),

  'GET /api/oauth/callback': async ({ query, principal, services, ctx }) => {
    const isBrowser = ctx.accepts('json', 'html') === 'html';
    const page = pageOfState(query.state);
    if (!principal) {
      const next = encodeURIComponent(`/finish-authorization${ctx.search}`);
      if (isBrowser) return ctx.redirect(`/sign-in?next=${next}`);
      throw new Problem(401, 'unauthenticated', 'Sign in as whoever began this authorization.');
    }
    try {
      await finishAs(services, principal, query, clientAddress(ctx.req, services.settings));
      ctx.redirect(page);
    } catch (error) {
      if (!isBrowser || !(error instanceof CallbackProblem)) throw error;
      // Only a code travels in the address, so that no link can put its own words on the page.
      ctx.redirect(`${page}${page.includes('?') ? '&' : '?'}authorization_error=${error.code}`);
    }
  },

  'GET /api/oauth/client.json': ({ services }) => {
    const document = metadataDocumentOf(services.settings.publicUrl);
    if (document) return document;
    throw new Problem(
      404,
      'not_found',
      'There is no such document until SLUICE_PUBLIC_URL is https.',
    );
  },
};
