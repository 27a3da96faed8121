import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:https';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { createConnection } from 'mongoose';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { Keyring } from '../../core/vault/keyring.ts';
import { hashToken } from '../../core/vault/tokens.ts';
import { adminClient } from '../support/admin.ts';
import { doorUrl, wireClient } from '../support/agent.ts';
import { addPerson, PASSWORD, tokenIn } from '../support/people.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { handClient, REDIRECT, register } from './client.ts';

const folder = mkdtempSync(join(tmpdir(), 'sluice-tls-'));
const [keyFile, certFile] = ['key.pem', 'cert.pem'].map((name) => join(folder, name));
const SELF_SIGNED =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
execFileSync('openssl', [...SELF_SIGNED.split(' '), '-keyout', keyFile, '-out', certFile], {
  stdio: 'pipe',
});

// It fetches clients' documents, and has no catalog to fetch.
const sluice = await sluiceForFile({
  env: {
    NODE_EXTRA_CA_CERTS: certFile,
    SLUICE_TRUSTED_NETWORKS: '127.0.0.1/32',
    SLUICE_OFFLINE: '0',
    MCP_REGISTRY_URL: '',
    DOCKER_CATALOG_URL: '',
  },
});
const { admin } = sluice;
/** Its tokens live for a second, and it is offline. */
const replica = await sluice.replica({
  role: 'api',
  env: {
    SLUICE_PUBLIC_URL: sluice.url,
    SLUICE_CLIENT_TOKEN_S: '1',
    SLUICE_OFFLINE: '1',
  },
});
const scene = await setScene(sluice);
const { team } = scene.agent;
await admin.post('/api/setup', {
  token: tokenIn(sluice.setupLink),
  name: 'Owner',
  email: 'owner@example.com',
  password: PASSWORD,
});
afterAll(async () => {
  await Promise.all([replica.stop(), scene.upstream.stop()]);
  rmSync(folder, { recursive: true });
});

const member = async () => ({ ...(await addPerson(sluice, { team })), team });
const person = await member();
const { client_id: clientId } = await register(sluice);
const newClient = (who = person) => handClient(sluice, who, clientId);
const look = (token, on = sluice) => wireClient(on, token).call(`${scene.name}__look`);
const statusOf = async (token, on) => (await look(token, on)).status;
const newestAgent = async (who = person) => (await who.admin.get('/api/clients')).items[0].agent;
const inStore = (change) => sluice.withDatabase((db) => change(db.collection('client_sign_ins')));
const ageUses = () =>
  inStore((rows) =>
    rows.updateMany({ usedAt: { $exists: true } }, { $set: { usedAt: new Date(0) } }),
  );

/** A minute is too long to wait, so this seals the code again as one that has run out. */
async function ageCode(code) {
  const database = await createConnection(sluice.env.MONGODB_URI).asPromise();
  onTestFinished(() => database.close());
  const { vault } = await Keyring.unlock(database, () => [sluice.env.SLUICE_SECRET_KEY]);
  const rows = database.collection('client_sign_ins');
  const { _id, sealed } = await rows.findOne({ _id: `AuthorizationCode ${hashToken(code)}` });
  const stored = JSON.parse(vault.open(Buffer.from(sealed, 'base64'), _id));
  const aged = vault.seal(JSON.stringify({ ...stored, exp: stored.exp - 60 }), _id);
  await rows.updateOne({ _id }, { $set: { sealed: aged.toString('base64') } });
}

function expectRecorded(text) {
  return expect.poll(async () => searchable((await allDocuments(sluice)).trail)).toContain(text);
}

describe('finding the way', () => {
  test.each([undefined, 'any'])(
    'the 401 of door %s leads to the token endpoint',
    async (bridge) => {
      const door = doorUrl(sluice, bridge);
      const challenge = (await fetch(door, { method: 'POST' })).headers.get('www-authenticate');
      const resource = await (await fetch(/resource_metadata="(.*?)"/.exec(challenge)[1])).json();
      expect(resource).toMatchObject({ resource: door, authorization_servers: [sluice.url] });
      expect(
        await (await fetch(`${sluice.url}/.well-known/oauth-authorization-server`)).json(),
      ).toMatchObject({
        issuer: sluice.url,
        token_endpoint: `${sluice.url}/oauth/token`,
        code_challenge_methods_supported: ['S256'],
      });
    },
  );

  test('a client that was given localhost signs in under that name', async () => {
    const resource = `${sluice.url.replace('127.0.0.1', 'localhost')}/mcp`;
    const address = new URL('/.well-known/oauth-protected-resource/mcp', resource);
    expect((await (await fetch(address)).json()).resource).toBe(resource);
    expect(await statusOf((await newClient().signIn({ resource })).access_token)).toBe(200);
  });

  test("another site's page may read metadata, register and redeem, but not consent", async () => {
    const headers = { origin: 'https://chat.example.com' };
    for (const [method, path] of [
      ['GET', '/.well-known/oauth-protected-resource/mcp'],
      ['GET', '/.well-known/oauth-authorization-server'],
      ['OPTIONS', '/oauth/register'],
      ['POST', '/oauth/register'],
      ['POST', '/oauth/token'],
    ]) {
      const reply = await fetch(sluice.url + path, { method, headers });
      expect([path, reply.headers.get('access-control-allow-origin')]).toEqual([path, '*']);
    }
    const { consent } = await newClient().ask();
    expect((await fetch(sluice.url + consent, { method: 'POST', headers })).status).toBe(403);
  });
});

describe('clients', () => {
  test.each([
    ['an app scheme', { redirect_uris: ['editor://vendor.mcp/callback'] }],
    ['a site', { redirect_uris: ['https://chat.example.com/callback'], logo_uri: null }],
    [
      'what Sluice does not serve',
      {
        scope: 'openid email',
        grant_types: ['authorization_code', 'urn:ietf:params:oauth:grant-type:device_code'],
      },
    ],
    ['a secret', { token_endpoint_auth_method: 'client_secret_post' }],
    ['no name', { client_name: '' }],
  ])('one that registers with %s signs in', async (_, fields) => {
    const { client_id, client_secret, redirect_uris } = await register(sluice, fields);
    const client = handClient(sluice, person, client_id);
    const code = await client.code({
      redirect_uri: redirect_uris[0],
      scope: fields.scope,
      resource: undefined,
    });
    expect(await statusOf((await client.redeem(code, { client_secret })).access_token)).toBe(200);
  });

  test('one that registers a public key signs in with an assertion, which works once', async () => {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519');
    const jwks = { keys: [publicKey.export({ format: 'jwk' })] };
    const { client_id: id } = await register(sluice, {
      token_endpoint_auth_method: 'private_key_jwt',
      jwks,
    });
    const exp = Math.floor(Date.now() / 1000) + 300;
    const signed = [{ alg: 'EdDSA' }, { iss: id, sub: id, aud: sluice.url, jti: randomUUID(), exp }]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    const assertion = {
      client_assertion_type: 'urn:ietf:params:oauth:client-assertion-type:jwt-bearer',
      client_assertion: `${signed}.${sign(null, Buffer.from(signed), privateKey).toString('base64url')}`,
    };
    const client = handClient(sluice, person, id);
    expect((await client.signIn()).error).toBe('invalid_client');
    expect((await client.redeem(await client.code(), assertion)).status).toBe(200);
    expect((await client.redeem(await client.code(), assertion, replica)).error).toBe(
      'invalid_client',
    );
  });

  test.each([
    ['a script as its address', { redirect_uris: ['javascript:alert(1)'] }],
    ['plain http elsewhere', { redirect_uris: ['http://chat.example.com/callback'] }],
    ['no address', { redirect_uris: undefined }],
    ['11 addresses', { redirect_uris: Array.from({ length: 11 }, (_, at) => REDIRECT + at) }],
    ['9 KB', { redirect_uris: [REDIRECT + 'x'.repeat(9_000)] }],
    ['60 KB', { client_name: 'x'.repeat(60_000) }],
  ])('a registration with %s is refused', async (_, fields) => {
    expect(await register(sluice, fields)).toMatchObject({
      status: 400,
      error_description: expect.any(String),
    });
  });

  test('strangers can register only so fast and so many, and push out no client in use', async () => {
    const { refresh_token } = await newClient().signIn();
    const expiresAt = new Date(Date.now() + 3_600_000);
    const filler = Array.from({ length: 10_000 }, (_, at) => ({
      _id: `filler ${at}`,
      kind: 'Client',
      expiresAt,
    }));
    await inStore((rows) => rows.insertMany(filler));
    expect((await register(replica)).status).toBe(201);
    const unclaimed = { kind: 'Client', expiresAt: { $exists: true } };
    expect(await inStore((rows) => rows.countDocuments(unclaimed))).toBe(10_000);
    await inStore((rows) => rows.deleteMany({ _id: /^filler/ }));
    expect((await newClient().refresh(refresh_token)).status).toBe(200);

    const flood = await Promise.all(
      Array.from({ length: 70 }, () => register(replica, { redirect_uris: [] })),
    );
    expect(flood.map(({ status }) => status)).toContain(429);
  });

  test('a metadata document stands for a registration, online and from a public address only', async () => {
    const asked = [];
    const tls = { key: readFileSync(keyFile), cert: readFileSync(certFile) };
    await using server = createServer(tls, (request, response) => {
      asked.push(request.url);
      response.setHeader('connection', 'close');
      if (request.url === '/moved.json') return response.writeHead(302, { location: id }).end();
      response.end(
        JSON.stringify({
          client_id: id,
          client_name: 'Coder',
          redirect_uris: ['http://127.0.0.1/callback'],
        }),
      );
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const host = `127.0.0.1:${server.address().port}`;
    const id = `https://${host}/client.json`;
    const client = handClient(sluice, person, id);
    expect((await client.ask({}, replica)).error).toBe('invalid_client');
    await using inside = createServer(tls).on('connection', () => asked.push('inside'));
    await once(inside.listen(0, '127.0.0.2'), 'listening');
    const client_id = `https://127.0.0.2:${inside.address().port}/client.json`;
    expect((await client.ask({ client_id })).error).toBe('invalid_client');
    expect(asked).toEqual([]);

    const shown = await client.browse(sluice, (await client.ask()).consent);
    expect(shown.client).toEqual({ name: 'Coder', published_by: host });
    expect(await statusOf((await client.signIn()).access_token)).toBe(200);
    for (const other of ['impostor.json', 'moved.json'])
      expect((await client.ask({ client_id: `https://${host}/${other}` })).error).toBe(
        'invalid_client',
      );
  });
});

describe('a consent', () => {
  test('makes a personal agent with the chosen reach, across replicas', async () => {
    const who = await member();
    const client = newClient(who);
    const code = await client.code({}, { policy: [`tool:${scene.name}/look`] }, replica);
    const { access_token } = await client.redeem(code);
    expect(await wireClient(replica, access_token).toolNames()).toEqual([`${scene.name}__look`]);
    const path = `/api/agents/chat-app-${who.name}`;
    expect(await admin.get(path)).toMatchObject({
      owner: who.id,
      team,
      client: { name: 'Chat App', redirect_uri: REDIRECT },
    });
    expect((await admin.request('POST', `${path}/key`)).body.code).toBe('signed_in_client');
    expect((await admin.request('PATCH', path, { owner: null })).body.code).toBe(
      'signed_in_client',
    );
    expect((await admin.get('/api/config/export')).yaml).not.toContain('chat-app');
  });

  test('counts at once on a replica that has not heard of it yet', async () => {
    const client = newClient();
    // Leaves a connection open, on which the call waits while the replica is paused.
    await statusOf('no key', replica);
    process.kill(replica.pid, 'SIGSTOP');
    try {
      const called = statusOf((await client.signIn()).access_token, replica);
      await statusOf('no key');
      process.kill(replica.pid, 'SIGCONT');
      expect(await called).toBe(200);
    } finally {
      process.kill(replica.pid, 'SIGCONT');
    }
  });

  test("is given once, in the browser that asked, within one's own teams", async () => {
    const client = newClient();
    const { consent } = await client.ask();
    const allow = { decision: 'allow', team, policy: ['*'] };
    expect((await person.admin.request('POST', consent, allow)).status).toBe(404);
    const foreign = { ...allow, team: (await admin.addAgent([])).team };
    expect((await client.browse(sluice, consent, foreign)).status).toBe(403);

    const { continue_at } = await client.browse(sluice, consent, { decision: 'deny' });
    expect((await client.browse(sluice, consent, allow)).status).toBe(409);
    expect((await newClient().browse(sluice, continue_at)).status).toBe(400);
    const back = new URL((await client.browse(sluice, continue_at)).location);
    expect(Object.fromEntries(back.searchParams)).toMatchObject({
      error: 'access_denied',
      state: 'a state',
      iss: sluice.url,
    });
  });

  test.each([
    ['no PKCE', { code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
    ['plain PKCE', { code_challenge_method: 'plain' }, 'invalid_request'],
    ['another resource', { resource: 'https://other.example.com/mcp' }, 'invalid_target'],
    ['the admin API as its resource', { resource: `${sluice.url}/api` }, 'invalid_target'],
    ['the implicit flow', { response_type: 'token' }, 'unsupported_response_type'],
    [
      'an unregistered address',
      { redirect_uri: 'https://evil.example.com/' },
      'invalid_redirect_uri',
    ],
  ])('is not asked for with %s, and no error leads to a site', async (_, params, error) => {
    const redirect_uri = 'https://chat.example.com/callback';
    const { client_id } = await register(sluice, { redirect_uris: [redirect_uri] });
    expect(await newClient().ask({ client_id, redirect_uri, ...params })).toMatchObject({
      status: 400,
      location: null,
      error,
    });
  });
});

describe('a code', () => {
  test('is refused and recorded if it is forged, or comes with what is not its own', async () => {
    const client = newClient();
    const code = await client.code();
    for (const [fields, error] of [
      [{ code: `${code}x` }, 'invalid_grant'],
      [{ code_verifier: 'x'.repeat(43) }, 'invalid_grant'],
      [{ client_id: (await register(sluice)).client_id }, 'invalid_grant'],
      [{ redirect_uri: `${REDIRECT}2` }, 'invalid_grant'],
      [{ resource: doorUrl(sluice, scene.name) }, 'invalid_target'],
    ])
      expect((await client.redeem(code, fields)).error).toBe(error);
    await expectRecorded('authorization code not found');
  });

  test('works once among rivals on two replicas', async () => {
    const client = newClient();
    const code = await client.code();
    const replies = await Promise.all(
      [sluice, replica, sluice, replica].map((on) => client.redeem(code, {}, on)),
    );
    expect(replies.filter(({ status }) => status === 200)).toHaveLength(1);
  });

  test('is refused and recorded once it has expired', async () => {
    const client = newClient();
    const code = await client.code();
    await ageCode(code);
    expect((await client.redeem(code)).error).toBe('invalid_grant');
    await expectRecorded('authorization code is expired');
  });

  test('that is replayed ends the tokens that it gave', async () => {
    const client = newClient();
    const code = await client.code();
    const { access_token } = await client.redeem(code);
    expect((await client.redeem(code)).error).toBe('invalid_grant');
    expect(await statusOf(access_token)).toBe(401);
    await expectRecorded('authorization code already consumed');
  });
});

describe('an access token', () => {
  test('is refused after any change to it', async () => {
    const { access_token: token } = await newClient().signIn();
    const [, payload] = token.split('.');
    const unsigned = `${Buffer.from('{"alg":"none"}').toString('base64url')}.${payload}.`;
    for (const forged of [unsigned, `${token}.`, `${token}=`])
      expect(await statusOf(forged)).toBe(401);
    await fc.assert(
      fc.asyncProperty(
        fc.nat(token.length - 1),
        fc.constantFrom('A', 'a', '0', '_', '.'),
        async (at, letter) => {
          const changed = token.slice(0, at) + letter + token.slice(at + 1);
          expect(await statusOf(changed)).toBe(changed === token ? 200 : 401);
        },
      ),
      { numRuns: 40 },
    );
    await expectRecorded('did not issue this access token');
  });

  test('opens only the door that it was asked for', async () => {
    const onBridge = async (token, bridge) =>
      (await wireClient(sluice, token, { bridge }).call('look')).status;
    const main = (await newClient().signIn()).access_token;
    const bridged = (await newClient().signIn({ resource: doorUrl(sluice, scene.name) }))
      .access_token;
    expect([await statusOf(main), await onBridge(main, scene.name)]).toEqual([200, 401]);
    expect([
      await statusOf(bridged),
      await onBridge(bridged, scene.name),
      await onBridge(bridged, 'other'),
    ]).toEqual([401, 200, 401]);
    for (const path of ['/api/agents', '/api/accounts', '/v1/models'])
      expect((await adminClient(sluice.url, main).request('GET', path)).status).toBe(401);
    await expectRecorded('is for another address');
  });

  test('expires, and a refresh brings the next', async () => {
    const client = newClient();
    const first = await client.redeem(await client.code(), {}, replica);
    await expect.poll(() => statusOf(first.access_token)).toBe(401);
    await expectRecorded('access token has expired');
    expect(await statusOf((await client.refresh(first.refresh_token)).access_token)).toBe(200);
  });

  test.each([
    [
      'its agent is revoked',
      async (who) => who.admin.delete(`/api/agents/${await newestAgent(who)}`),
    ],
    ['its person is removed', (who) => admin.delete(`/api/people/${who.id}`)],
    ['its person leaves the team', (who) => admin.patch(`/api/people/${who.id}`, { teams: [] })],
    ['its client signs out', (who, token) => newClient(who).revoke(token)],
  ])('ends at once when %s', async (_, end) => {
    const who = await member();
    const { access_token, refresh_token } = await newClient(who).signIn();
    expect(await statusOf(access_token)).toBe(200);
    await end(who, refresh_token);
    await admin.addAgent([], { name: `chat-app-${who.name}` });
    expect(await statusOf(access_token)).toBe(401);
    expect((await newClient(who).refresh(refresh_token, replica)).error).toBe('invalid_grant');
  });

  test('is checked with no read of the database, and reaches no upstream or store', async () => {
    const { access_token, refresh_token } = await newClient().signIn();
    const reads = await sluice.withDatabase(async (db) => {
      await db.command({ profile: 2 });
      const statuses = await Promise.all(Array.from({ length: 200 }, () => statusOf(access_token)));
      expect(new Set(statuses)).toEqual(new Set([200]));
      await db.command({ profile: 0 });
      const found = await db.collection('system.profile').find({ op: 'query' }).toArray();
      await db.collection('system.profile').drop();
      return found.map(({ ns }) => ns);
    });
    // What is left is the processes' own polling.
    expect(reads.length).toBeLessThan(100);
    expect(reads.join()).not.toContain('client_sign_ins');
    const traces = searchable([await allDocuments(sluice), scene.upstream.requests, sluice.output]);
    for (const token of [access_token, refresh_token]) expect(traces).not.toContain(token);
  });
});

describe('a refresh token', () => {
  test('may be sent again a moment later, and a late reuse revokes the client', async () => {
    const client = newClient();
    const first = await client.signIn();
    const repeats = await Promise.all(
      [sluice, replica].map((on) => client.refresh(first.refresh_token, on)),
    );
    const last = await client.refresh(first.refresh_token);
    expect([...repeats, last].map(({ status }) => status)).toEqual([200, 200, 200]);
    await ageUses();
    const next = await client.refresh(last.refresh_token);
    expect(await statusOf(next.access_token)).toBe(200);

    expect((await client.refresh(first.refresh_token)).error).toBe('invalid_grant');
    expect(await statusOf(next.access_token)).toBe(401);
    expect((await client.refresh(next.refresh_token)).error).toBe('invalid_grant');
    await expectRecorded('refresh token already used');
  });

  test('that a repeat left over cannot start a line of its own', async () => {
    const client = newClient();
    const { refresh_token } = await client.signIn();
    const [kept, twin] = [await client.refresh(refresh_token), await client.refresh(refresh_token)];
    await client.refresh(kept.refresh_token);
    await ageUses();
    expect((await client.refresh(twin.refresh_token)).error).toBe('invalid_grant');
  });
});
