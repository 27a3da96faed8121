import { describe, expect, test } from 'vitest';
import { uniqueName } from '../support/admin.ts';
import { addPerson, PASSWORD, tokenIn } from '../support/people.ts';
import { freePort } from '../support/ports.ts';
import { sluiceForFile } from '../support/scene.ts';
import { startUpstream } from '../support/upstream.ts';
import { callBack, connectVendor, consent, sendJson, startVendor } from './vendor.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;
const add = (vendor, fields) => admin.addConnector(vendor, { auth: 'oauth', ...fields });
const tryToAdd = async ({ url }, on = admin) => {
  const body = { name: uniqueName('refused'), url, auth: 'oauth', accept_risk: true };
  return (await on.request('POST', '/api/connectors', body)).body;
};
const tryOut = ({ url }, auth) => admin.post('/api/connectors/test', { url, auth });
const stateOf = async (name) => (await admin.get(`/api/connectors/${name}`)).authorization.state;
const editAttempts = (update) =>
  sluice.withDatabase((db) => db.collection('oauth_attempts').updateMany({}, update));

describe('authorizing', () => {
  test('registers for refresh tokens, asks with PKCE and the resource, and approves no tool', async () => {
    await using vendor = await startVendor();
    const added = await add(vendor);
    expect(added).toMatchObject({ waits_for: 'authorization', tools: [] });
    expect(vendor.paths).toContain('/.well-known/oauth-authorization-server/tenant-a');
    expect(vendor.registrations).toMatchObject([
      { grant_types: ['authorization_code', 'refresh_token'], application_type: 'native' },
    ]);
    expect(Object.fromEntries(new URL(added.authorize_url).searchParams)).toMatchObject({
      code_challenge_method: 'S256',
      resource: vendor.url,
      scope: 'read write offline_access',
    });

    const back = await callBack(sluice, await consent(added.authorize_url));
    expect(back.location).toBe(`/connectors/${added.name}`);
    const path = `/api/connectors/${added.name}`;
    expect(await admin.get(path)).toMatchObject({
      status: 'connected',
      waits_for: null,
      eligible_tools: [],
      instructions: { approved: 'Look before you send.' },
      authorization: { state: 'active', issuer: vendor.issuer, renewable: true },
    });
    expect((await admin.post(`${path}/review`, {})).eligible_tools).toEqual([
      'leak',
      'look',
      'send',
    ]);
  });

  test('a test says what the server advertises, even if its 401 does not', async () => {
    await using vendor = await startVendor({ challenge: 'Basic realm="x", Bearer scope="read"' });
    expect((await tryOut(vendor)).error).toMatchObject({ suggests_oauth: true });
    expect((await tryOut(vendor, 'oauth')).oauth).toMatchObject({
      issuer: vendor.issuer,
      scope: 'read',
      needs_own_app: false,
      redirect_uri: `${sluice.url}/api/oauth/callback`,
    });
    expect(vendor.registrations).toEqual([]);

    await using plain = await startUpstream({
      intercept: (_, reply) => reply.writeHead(401).end(),
    });
    expect((await tryOut(plain)).error.suggests_oauth).toBe(false);
    expect((await tryOut(plain, 'oauth')).error.message).toMatch(/offers no OAuth/);
  });

  test('a call that lacks a scope asks for it at the next authorization', async () => {
    await using vendor = await startVendor();
    const connected = await connectVendor(sluice, vendor);
    const challenge = { 'www-authenticate': 'Bearer error="insufficient_scope", scope="admin"' };
    vendor.interceptCall = (response, { method }, { scope }) =>
      method === 'tools/call' && !scope.includes('admin') && sendJson(response, 403, {}, challenge);
    expect((await connected.call()).code).toBe('upstream_unauthorized');
    expect(await connected.detail()).toMatchObject({
      status: 'unauthorized',
      authorization: { missing_scope: 'admin' },
    });

    await connected.authorizeAgain();
    expect((await connected.call()).result).toBeDefined();
    expect(vendor.refreshes).toBe(0);
    await expect.poll(() => vendor.knownTokens()).toEqual(vendor.tokens().slice(2));
  });
});

describe('the callback', () => {
  test('works once, and not after its time', async () => {
    await using vendor = await startVendor();
    const url = await consent((await add(vendor)).authorize_url);
    const twice = await Promise.all([callBack(sluice, url), callBack(sluice, url)]);
    expect(new Set(twice.map(({ code }) => code))).toEqual(new Set([undefined, 'stale']));

    const late = await consent((await add(vendor)).authorize_url);
    await editAttempts({ $set: { expiresAt: new Date() } });
    expect((await callBack(sluice, late)).code).toBe('stale');
    expect(vendor.issued).toHaveLength(1);
  });

  test.each([
    ['a forged state', (query) => query.set('state', 'server.forged'), 'stale'],
    ['another issuer', (query) => query.set('iss', `${query.get('iss')}/`), 'wrong_issuer'],
    ['no issuer', (query) => query.delete('iss'), 'wrong_issuer'],
    ['another code', (query) => query.set('code', 'guessed'), 'client_refused'],
    ['an error', (query) => query.set('error', 'access_denied'), 'denied'],
  ])('refuses %s', async (_, change, code) => {
    await using vendor = await startVendor();
    const { name, authorize_url } = await add(vendor);
    const url = await consent(authorize_url);
    change(url.searchParams);
    expect(await callBack(sluice, url)).toMatchObject({ status: 400, code });
    expect([await stateOf(name), vendor.issued]).toEqual(['none', []]);
  });

  test('is for the person who began it', async () => {
    await using vendor = await startVendor();
    const { name, authorize_url } = await add(vendor);
    const url = await consent(authorize_url);
    expect((await callBack(sluice, url, {})).status).toBe(401);
    expect((await callBack(sluice, url, { accept: 'text/html' })).location).toMatch(/^\/sign-in/);
    expect(await callBack(sluice, url, await secondAdmin())).toMatchObject({
      status: 403,
      code: 'wrong_person',
    });
    expect([await stateOf(name), vendor.issued]).toEqual(['none', []]);
  });

  test('gives nothing to a connector that was pointed elsewhere meanwhile', async () => {
    await using vendor = await startVendor();
    const { name, authorize_url } = await add(vendor);
    await admin.patch(`/api/connectors/${name}`, { url: `${vendor.url}/other` });
    expect((await callBack(sluice, await consent(authorize_url))).code).toBe('stale');
  });
});

async function secondAdmin() {
  const token = tokenIn(sluice.setupLink);
  const owner = { name: 'Owner', email: 'owner@example.com', password: PASSWORD };
  await admin.post('/api/setup', { token, ...owner });
  return { cookie: (await addPerson(sluice, { role: 'admin' })).cookie };
}

describe('an app of your own', () => {
  const secret = 'p+ss:w%rd-of-the-app';
  const app = {
    client_id: 'own',
    client_secret: secret,
    redirect_uris: [`${sluice.url}/api/oauth/callback`],
    grant_types: ['authorization_code', 'refresh_token'],
  };
  const oauth = { client_id: 'own', client_secret: secret };

  test('is asked for by a server with no registration, and then works', async () => {
    await using vendor = await startVendor({ clients: [app] });
    expect(await tryToAdd(vendor)).toMatchObject({
      code: 'own_app_required',
      detail: expect.stringContaining(app.redirect_uris[0]),
    });
    const connected = await connectVendor(sluice, vendor, { oauth });
    await admin.patch(connected.path, { timeout_s: 20, oauth: { client_id: 'own' } });
    await connected.authorizeAgain();
    await vendor.dropAccessToken();
    expect((await connected.call()).result).toBeDefined();
    expect((await connected.detail()).oauth.client_secret).toMatch(/^secret:\/\//);
  });

  test('a secret that was changed at the vendor and here renews the grant that exists', async () => {
    await using vendor = await startVendor({ clients: [app] });
    const connected = await connectVendor(sluice, vendor, { oauth });
    const rotated = 'the-next-secret-of-the-app';
    (await vendor.provider.Client.find('own')).clientSecret = rotated;
    await admin.patch(connected.path, { oauth: { ...oauth, client_secret: rotated } });

    await vendor.dropAccessToken();
    expect((await connected.call()).code).toBeUndefined();
    await admin.delete(`/api/agents/${connected.agent.name}`);
    await admin.delete(connected.path);
    expect(vendor.paths.at(-1)).toMatch(/revocation$/);
    expect(await vendor.knownTokens()).not.toContain(vendor.issued.at(-1).refresh_token);
  });

  test('an edit keeps the settings that it leaves out, and so the grant', async () => {
    await using vendor = await startVendor({ clients: [app] });
    const { path } = await connectVendor(sluice, vendor, { oauth });
    for (const edit of [{ scope: 'read' }, { client_secret: secret }, { client_id: 'own' }, {}]) {
      expect(await admin.patch(path, { oauth: edit })).toMatchObject({
        oauth: { client_id: 'own', client_secret: expect.any(String), scope: 'read' },
        authorization: { state: 'active' },
      });
    }
    const emptied = await admin.patch(path, { oauth: { client_id: '', scope: '' } });
    expect(emptied.oauth).toEqual({ client_id: null, client_secret: null, scope: null });
  });

  test('its secret follows to no other address or token endpoint', async () => {
    await using vendor = await startVendor({ clients: [app] });
    await using elsewhere = await startUpstream();
    const connected = await connectVendor(sluice, vendor, { oauth });
    const moved = await admin.request('PATCH', connected.path, { url: elsewhere.url });
    expect(moved.body.detail).toMatch(/entered again/);

    vendor.metadata = { token_endpoint: elsewhere.url };
    await admin.patch(connected.path, { transport: 'http' });
    await expect(connected.authorizeAgain()).rejects.toThrow(/token_endpoint_changed/);
    await vendor.dropAccessToken();
    expect((await connected.call()).result).toBeDefined();
    expect(elsewhere.requests).toEqual([]);

    await admin.patch(connected.path, { oauth });
    expect((await admin.post(`${connected.path}/authorize`)).authorize_url).toBeDefined();
  });
});

describe('metadata', () => {
  const answering = (status, body, headers) => ({
    intercept: (_, response) => sendJson(response, status, body, headers),
  });

  test.each([
    ['another issuer', { metadata: { issuer: 'http://127.0.0.1/tenant-b' } }, /another issuer/],
    ['no PKCE', { metadata: { code_challenge_methods_supported: null } }, /PKCE/],
    ['a file to open', { metadata: { authorization_endpoint: 'file:///x' } }, /https/],
    ['another resource', { resourceMetadata: { resource: 'https://a.example/' } }, /another add/],
    ['a flood', answering(200, { padding: 'x'.repeat(300_000) }), /256 KiB/],
    ['an error page', answering(500, 'a private page'), /HTTP 500/],
    ['a redirect', answering(302, 'a private page', { location: '/moved' }), /no metadata/],
  ])('with %s is refused, and nothing is stored or echoed', async (_, options, message) => {
    await using vendor = await startVendor(options);
    const problem = await tryToAdd(vendor);
    expect(problem).toMatchObject({ status: 422, detail: expect.stringMatching(message) });
    expect(problem.detail).not.toContain('private page');
    expect(vendor.paths).not.toContain('/moved');
    expect((await admin.request('GET', '/api/connectors')).text).not.toContain('refused-');
  });

  test('of a public server names no private address; https brings a metadata document', async () => {
    // To this process 127.0.0.1 is public, and the rest of loopback is private.
    await using open = await sluice.replica({
      role: 'api',
      env: { SLUICE_TRUSTED_NETWORKS: '127.0.0.1/32', SLUICE_PUBLIC_URL: 'https://localhost' },
    });
    const inside = `http://127.0.0.2:${await freePort()}`;
    for (const options of [
      { challenge: `Bearer resource_metadata="${inside}"` },
      { resourceMetadata: { authorization_servers: [inside] } },
      { metadata: { registration_endpoint: inside } },
    ]) {
      await using vendor = await startVendor(options);
      expect((await tryToAdd(vendor, open.admin)).detail).toMatch(/not a public https address/);
    }
    await using vendor = await startVendor({ metadata: {} });
    const clientId = async () =>
      new URL((await tryToAdd(vendor, open.admin)).authorize_url).searchParams.get('client_id');
    vendor.metadata.client_id_metadata_document_supported = true;
    // No public vendor could fetch a document from localhost.
    expect(await clientId()).toBe(vendor.registrations[0].client_id);

    vendor.metadata.registration_endpoint = null;
    const document = await (await fetch(`${open.url}/api/oauth/client.json`)).json();
    expect(document).toMatchObject({
      client_id: await clientId(),
      redirect_uris: ['https://localhost/api/oauth/callback'],
    });
    expect(document.client_id).toBe('https://localhost/api/oauth/client.json');
    expect((await admin.request('GET', '/api/oauth/client.json')).status).toBe(404);
  });
});

test('a client ID metadata document alone authorizes and renews', async () => {
  await using secure = await sluice.replica({
    role: 'api',
    env: { SLUICE_PUBLIC_URL: 'https://localhost' },
  });
  await using vendor = await startVendor({
    fetchDocument: (address) => fetch(secure.url + new URL(address).pathname),
  });
  const connected = await connectVendor(secure, vendor);
  expect((await connected.detail()).authorization.client).toBe('metadata_document');

  await vendor.dropAccessToken();
  expect((await connected.call()).result).toBeDefined();
  expect([vendor.refreshes, vendor.registrations]).toEqual([1, []]);
});
