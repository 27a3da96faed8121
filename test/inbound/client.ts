import { createHash, randomBytes } from 'node:crypto';

export const REDIRECT = 'http://127.0.0.1:1/callback';

async function post(on, path, body) {
  const isForm = body instanceof URLSearchParams;
  const response = await fetch(on.url + path, {
    method: 'POST',
    headers: isForm ? {} : { 'content-type': 'application/json' },
    body: isForm ? body : JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, ...(text && JSON.parse(text)) };
}

export const register = (on, fields) =>
  post(on, '/oauth/register', {
    client_name: 'Chat App',
    redirect_uris: [REDIRECT],
    token_endpoint_auth_method: 'none',
    ...fields,
  });

/** A client and its person's browser, request by request. Each step may go to another replica. */
export function handClient(sluice, person, clientId) {
  const verifier = randomBytes(32).toString('base64url');
  const cookies = new Map([['session', person.cookie]]);
  const form = (fields) =>
    new URLSearchParams(
      Object.entries({ client_id: clientId, ...fields }).filter(([, value]) => value !== undefined),
    );

  async function browse(on, address, body) {
    const { pathname, search } = new URL(address, on.url);
    const response = await fetch(on.url + pathname + search, {
      method: body ? 'POST' : 'GET',
      body: JSON.stringify(body),
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; '), 'content-type': 'application/json' },
    });
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const location = response.headers.get('location');
    return { status: response.status, location, ...(!location && (await response.json())) };
  }

  const client = {
    browse,
    /** @returns the reply, with `consent` as the request's path in the admin API */
    async ask(params, on = sluice) {
      const query = form({
        response_type: 'code',
        redirect_uri: REDIRECT,
        code_challenge: createHash('sha256').update(verifier).digest('base64url'),
        code_challenge_method: 'S256',
        resource: `${sluice.url}/mcp`,
        state: 'a state',
        ...params,
      });
      const reply = await browse(on, `/oauth/authorize?${query}`);
      return { ...reply, consent: reply.location?.replace(/^\/consent\//, '/api/consents/') };
    },
    async code(params, reach, on = sluice) {
      const { consent } = await client.ask(params);
      const body = { decision: 'allow', team: person.team, policy: ['*'], ...reach };
      const { location } = await browse(sluice, (await browse(on, consent, body)).continue_at);
      return new URL(location).searchParams.get('code');
    },
    redeem: (code, fields, on = sluice) =>
      post(
        on,
        '/oauth/token',
        form({ grant_type: 'authorization_code', code, code_verifier: verifier, ...fields }),
      ),
    refresh: (token, on = sluice) =>
      post(on, '/oauth/token', form({ grant_type: 'refresh_token', refresh_token: token })),
    revoke: (token) => post(sluice, '/oauth/revoke', form({ token })),
    signIn: async (params, reach) => client.redeem(await client.code(params, reach)),
  };
  return client;
}
