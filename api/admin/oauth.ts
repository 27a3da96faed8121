import { authorizeAgain, connectorOfState } from '../../core/oauth/begin.ts';
import { metadataDocumentOf, redirectUriOf } from '../../core/oauth/client.ts';
import { CallbackProblem, finishAuthorization } from '../../core/oauth/finish.ts';
import { holds } from '../../core/people/model.ts';
import { Problem } from '../../core/problem.ts';
import type * as contract from '../contract/oauth.ts';
import type { Handlers } from './handler.ts';

export const oauthHandlers: Handlers<typeof contract.oauthRoutes> = {
  'POST /api/connectors/{name}/authorize': async ({ params, principal, services }) => ({
    authorize_url: await authorizeAgain(services, params.name, principal.id),
  }),

  'GET /api/oauth': ({ services }) => ({
    redirect_uri: redirectUriOf(services.settings.publicUrl),
  }),

  'GET /api/oauth/callback': async ({ query, principal, services, ctx }) => {
    const isBrowser = ctx.accepts('json', 'html') === 'html';
    const name = connectorOfState(query.state);
    const page = name ? `/connectors/${encodeURIComponent(name)}` : '/connectors';
    if (!principal) {
      const next = encodeURIComponent(`/finish-authorization${ctx.search}`);
      if (isBrowser) return ctx.redirect(`/sign-in?next=${next}`);
      throw new Problem(401, 'unauthenticated', 'Sign in as whoever began this authorization.');
    }
    try {
      if (!holds(principal, 'organization.settings.manage'))
        throw new CallbackProblem('wrong_person');
      await finishAuthorization(services, query, principal.id);
      ctx.redirect(page);
    } catch (error) {
      if (!isBrowser || !(error instanceof CallbackProblem)) throw error;
      // Only a code travels in the address, so that no link can put its own words on the page.
      ctx.redirect(`${page}?authorization_error=${error.code}`);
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
