import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  format: 'jwk',
});

/**
 * A company's OpenID provider on loopback, with Sluice registered. `accounts` holds the claims of
 * each user name; like many providers, it gives them only at its userinfo endpoint. `amend(ctx)`
 * may change any of its answers.
 */
export async function startIdentityProvider(sluice) {
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const app = { client_id: 'sluice', client_secret: 'the p+ss:w%rd of the app' };
  const company = {
    accounts: {},
    settings: { issuer, ...app, label: 'Example ID' },
    [Symbol.asyncDispose]: async () => server.close().closeAllConnections(),
  };
  const provider = new Provider(issuer, {
    clients: [{ ...app, redirect_uris: [`${sluice.url}/api/sso/callback`] }],
    jwks: { keys: [key] },
    cookies: { keys: ['a key for tests'] },
    claims: { email: ['email', 'email_verified'], profile: ['name', 'groups', 'realm'] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, ...company.accounts[sub] }),
    }),
    interactions: { url: (_, { uid }) => `/login/${uid}` },
    features: { devInteractions: { enabled: false } },
    ttl: Object.fromEntries(
      ['AccessToken', 'IdToken', 'Grant', 'Session', 'Interaction'].map((name) => [name, 600]),
    ),
  });
  provider.use(async (ctx, next) => {
    await next();
    company.amend?.(ctx);
  });
  const serveProvider = provider.callback();

  async function serve(request, response) {
    if (!request.url.startsWith('/login/')) return serveProvider(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const accountId = new URL(request.url, issuer).searchParams.get('user');
    if (accountId === null) {
      return response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>
        <link rel="icon" href="data:,"><form><label>User <input name="user"></label>
        <button>Continue</button></form>`);
    }
    if (!company.accounts[accountId])
      return provider.interactionFinished(request, response, { error: 'access_denied' });
    const grant = new provider.Grant({ accountId, clientId: params.client_id });
    grant.addOIDCScope(params.scope);
    return provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  }
  return company;
}

/** Does what a browser does, up to the way back. @returns that address, and Sluice's cookie */
export async function visitProvider(sluice, user, next = '/') {
  const start = `${sluice.url}/api/sso/start?${new URLSearchParams({ next }).toString()}`;
  const begun = await fetch(start, { redirect: 'manual' });
  const cookies = new Map();
  let url = new URL(begun.headers.get('location'));
  while (url.origin !== sluice.url) {
    if (url.pathname.startsWith('/login/')) url.searchParams.set('user', user);
    const headers = { cookie: [...cookies.values()].join('; ') };
    const reply = await fetch(url, { redirect: 'manual', headers });
    for (const cookie of reply.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    url = new URL(reply.headers.get('location'), url);
  }
  return { url, cookie: begun.headers.getSetCookie()[0].split(';')[0] };
}
