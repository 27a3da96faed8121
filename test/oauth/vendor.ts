import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { wireClient } from '../support/agent.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';

const HOUR_S = 3_600;
const SCOPES = ['read', 'write', 'admin'];
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  format: 'jwk',
});

export const sendJson = (response, status, body, headers) =>
  response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify(body));

/**
 * A vendor on loopback: an MCP server behind `oidc-provider`, whose issuer has a path. It rotates
 * refresh tokens, and ends the grant when one is used twice.
 *
 * `lives` are the seconds that its next access tokens live; after them, an hour. `metadata`,
 * `resourceMetadata` and `challenge` amend what it publishes. `intercept(request, response)`
 * returns true to take over a request to the authorization server. With `fetchDocument(url)`, it
 * takes client ID metadata documents and registers nobody.
 */
export async function startVendor({ clients, kind, tools, lives = [], ...options } = {}) {
  const server = createServer((request, response) => void authorize(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;
  const vendor = {
    issuer: `${origin}/tenant-a`,
    lives,
    ...options,
    /** The path of every request to the authorization server. */
    paths: [],
    registrations: [],
    /** Every answer of the token endpoint that held tokens. */
    issued: [],
    refreshes: 0,
  };
  const upstream = await startUpstream({
    kind,
    instructions: 'Look before you send.',
    tools: tools ?? [
      readTool('look'),
      readTool('leak', { run: () => textResult(vendor.tokens().join(' ')) }),
      actionTool('send'),
      actionTool('wipe', { annotations: { destructiveHint: true } }),
    ],
    intercept: guard,
  });
  const provider = providerFor(vendor, upstream.url, clients);
  const serveProvider = provider.callback();

  async function guard(request, response, message) {
    if (request.url.startsWith('/.well-known/oauth-protected-resource')) {
      return sendJson(response, 200, {
        resource: upstream.url,
        authorization_servers: [vendor.issuer],
        scopes_supported: ['read', 'write'],
        ...vendor.resourceMetadata,
      });
    }
    const token = await provider.AccessToken.find(request.headers.authorization?.slice(7));
    if (token?.aud === upstream.url) return vendor.interceptCall?.(response, message, token);
    const metadataUrl = new URL('/.well-known/oauth-protected-resource/mcp', upstream.url);
    const challenge = vendor.challenge ?? `Bearer resource_metadata="${metadataUrl.href}"`;
    return response.writeHead(401, { 'www-authenticate': challenge }).end();
  }

  async function authorize(request, response) {
    vendor.paths.push(request.url.split('?')[0]);
    if (await vendor.intercept?.(request, response)) return;
    if (request.url.startsWith('/consent/')) return askConsent(provider, request, response);
    if (!request.url.startsWith('/tenant-a/')) return response.writeHead(404).end();
    request.originalUrl = request.url;
    request.url = request.url.slice('/tenant-a'.length);
    return serveProvider(request, response);
  }

  const stop = async () => {
    server.close().closeAllConnections();
    await upstream.stop();
  };
  return Object.assign(vendor, {
    url: upstream.url,
    upstream,
    provider,
    tokens: () =>
      vendor.issued.flatMap((answer) => [answer.access_token, answer.refresh_token ?? []]).flat(),
    /** Those that it has not revoked. */
    async knownTokens() {
      const isKnown = async (token) =>
        (await provider.AccessToken.find(token)) ?? provider.RefreshToken.find(token);
      const known = await Promise.all(vendor.tokens().map(isKnown));
      return vendor.tokens().filter((_, index) => known[index]);
    },
    /** The server refuses the token from now on, though Sluice takes it to be good. */
    dropAccessToken: async () =>
      (await provider.AccessToken.find(vendor.issued.at(-1).access_token)).destroy(),
    dropRefreshToken: async () =>
      (await provider.RefreshToken.find(vendor.issued.at(-1).refresh_token)).destroy(),
    [Symbol.asyncDispose]: stop,
  });
}

function providerFor(vendor, resource, clients) {
  const provider = new Provider(vendor.issuer, {
    clients,
    adapter: memory,
    ...(vendor.fetchDocument && { fetch: (url) => vendor.fetchDocument(url) }),
    jwks: { keys: [key] },
    cookies: { keys: ['a key for tests'] },
    clockTolerance: 0,
    rotateRefreshToken: true,
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: (_, client) => client.grantTypeAllowed('refresh_token'),
    expiresWithSession: () => false,
    interactions: { url: (_, { uid }) => `/consent/${uid}` },
    renderError: (ctx, out) => void (ctx.body = out),
    ttl: {
      AccessToken: () => vendor.lives.shift() ?? HOUR_S,
      ...Object.fromEntries(
        ['RefreshToken', 'Grant', 'Session', 'Interaction'].map((name) => [name, HOUR_S]),
      ),
    },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: !clients && !vendor.fetchDocument },
      clientIdMetadataDocument: { enabled: Boolean(vendor.fetchDocument), ack: 'draft-03' },
      revocation: { enabled: true, allowedPolicy: () => true },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: SCOPES.join(' '), audience: resource }),
      },
    },
  });
  provider.use(async (ctx, next) => {
    await next();
    const { route, params } = ctx.oidc ?? {};
    if (route === 'discovery') ctx.body = { ...ctx.body, ...vendor.metadata };
    if (route === 'registration') vendor.registrations.push(ctx.body);
    if (route !== 'token') return;
    if (params?.grant_type === 'refresh_token') vendor.refreshes++;
    if (ctx.body.access_token) vendor.issued.push((ctx.body = { ...ctx.body, ...vendor.answer }));
    await vendor.beforeTokenAnswer?.();
  });
  return provider;
}

/** The provider's storage for one kind of thing. */
function memory() {
  const rows = new Map();
  return {
    upsert: async (id, row) => void rows.set(id, row),
    find: async (id) => rows.get(id),
    findByUid: async (uid) => rows.values().find((row) => row.uid === uid),
    consume: async (id) => void (rows.get(id).consumed = Math.floor(Date.now() / 1000)),
    destroy: async (id) => void rows.delete(id),
    async revokeByGrantId(grantId) {
      for (const [id, row] of rows) if (row.grantId === grantId) rows.delete(id);
    },
  };
}

async function askConsent(provider, request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === 'GET') {
    return response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>
      <link rel="icon" href="data:,"><h1>Let Sluice use your account?</h1>
      <form method="post"><button>Allow</button> <button formaction="?deny">Deny</button></form>`);
  }
  if (request.url.endsWith('?deny'))
    return provider.interactionFinished(request, response, { error: 'access_denied' });
  const accountId = new URL(request.url, 'http://vendor').searchParams.get('account') ?? 'account';
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope('offline_access');
  grant.addResourceScope(params.resource, params.scope);
  return provider.interactionFinished(request, response, {
    login: { accountId },
    consent: { grantId: await grant.save() },
  });
}

/** Does what a person does at the vendor's site. @returns the address they are sent back to */
export async function consent(authorizeUrl, { deny = false, account = 'account' } = {}) {
  const cookies = new Map();
  let url = new URL(authorizeUrl);
  while (url.pathname !== '/api/oauth/callback') {
    const isForm = url.pathname.startsWith('/consent/');
    const response = await fetch(
      isForm ? `${url.href}?${deny ? 'deny' : `account=${account}`}` : url,
      {
        method: isForm ? 'POST' : 'GET',
        redirect: 'manual',
        headers: { cookie: [...cookies.values()].join('; ') },
      },
    );
    for (const cookie of response.headers.getSetCookie())
      cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const location = response.headers.get('location');
    if (!location) throw new Error(`${response.status} ${await response.text()}`);
    url = new URL(location, url);
  }
  return url;
}

/** Opens the callback as a script with the admin token would. */
export async function callBack(sluice, url, headers) {
  const response = await fetch(sluice.url + url.pathname + url.search, {
    redirect: 'manual',
    headers: headers ?? { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}` },
  });
  const location = response.headers.get('location');
  return { status: response.status, location, ...(!location && (await response.json())) };
}

/** An authorized connector with its usual tools approved, and an agent that may call them. */
export async function connectVendor(sluice, vendor, fields) {
  const { admin } = sluice;
  const added = await admin.addConnector(vendor, { auth: 'oauth', ...fields });
  const path = `/api/connectors/${added.name}`;
  const finish = async (authorizeUrl) => {
    const back = await callBack(sluice, await consent(authorizeUrl));
    if (!back.location) throw new Error(back.detail);
  };
  await finish(added.authorize_url);
  await admin.post(`${path}/review`, {});
  const agent = await admin.addAgent([`connector:${added.name}`]);
  return {
    name: added.name,
    path,
    agent,
    detail: () => admin.get(path),
    call: (tool = 'look', on = sluice) => wireClient(on, agent.key).call(`${added.name}__${tool}`),
    authorizeAgain: async () => finish((await admin.post(`${path}/authorize`)).authorize_url),
  };
}
