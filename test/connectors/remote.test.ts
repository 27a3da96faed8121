import { describe, expect, test } from 'vitest';
import { uniqueName } from '../support/admin.ts';
import { addPerson } from '../support/people.ts';
import { freePort } from '../support/ports.ts';
import { never, setScene, sluiceForFile, statesOf, textOf } from '../support/scene.ts';
import { allDocuments } from '../support/traces.ts';
import { readTool, startUpstream, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

const tryOut = (upstream, fields) =>
  admin.post('/api/connectors/test', { url: upstream.url, ...fields });
const tryToAdd = (upstream, fields) =>
  admin.request('POST', '/api/connectors', {
    name: uniqueName('attempt'),
    url: upstream.url,
    accept_risk: true,
    ...fields,
  });
const answering = (status, headers) => (_, response) =>
  response.writeHead(status, headers).end('Words of the server');

describe('testing a connection', () => {
  test.each(UPSTREAM_KINDS)(
    'shows all that a %s server offers, and saves nothing',
    async (kind) => {
      await using upstream = await startUpstream({
        kind,
        capabilities: { tools: {}, prompts: {}, resources: {} },
        methods: {
          'prompts/list': () => ({ prompts: [{ name: 'greet' }] }),
          'resources/list': () => ({ resources: [{ name: 'a', uri: 'file:///a' }] }),
          'resources/templates/list': () => ({ resourceTemplates: [{ uriTemplate: '{a}' }] }),
        },
      });
      const stored = async () => (await allDocuments(sluice)).organization;
      const before = await stored();

      expect(await tryOut(upstream, { auth: 'token', token: 'not-to-be-kept' })).toMatchObject({
        ok: true,
        server: { name: `${kind}-fixture`, version: '1.0.0' },
        protocol: { modern: '2026-07-28', legacy: '2025-11-25', sse: '2024-11-05' }[kind],
        transport: kind === 'sse' ? 'sse' : 'http',
        capabilities: { tools: {}, prompts: {}, resources: {} },
        tools: [{ name: 'echo', ticked: true }],
        prompts: [{ name: 'greet' }],
        resources: [{ uri: 'file:///a' }],
        resource_templates: [{ uriTemplate: '{a}' }],
      });
      expect(await stored()).toEqual(before);
      expect(upstream.calls).toEqual([]);
    },
  );

  test.each([
    ['timeout', 'silence', never],
    ['unreachable', 'HTTP 503', answering(503)],
    ['unauthorized', 'HTTP 401', answering(401)],
    ['unauthorized', 'HTTP 403', answering(403)],
    ['not_mcp', 'HTTP 404', answering(404)],
    ['not_mcp', 'HTTP 405', answering(405)],
    ['gone', 'HTTP 410', answering(410)],
    ['protocol', 'a web page', answering(200, { 'content-type': 'text/html' })],
  ])('says %s for %s, on either transport', async (code, _, intercept) => {
    await using upstream = await startUpstream({ intercept });
    const timeout = code === 'timeout' ? { timeout_s: 0.2 } : {};
    for (const transport of ['auto', 'sse']) {
      const { ok, error } = await tryOut(upstream, { transport, ...timeout });
      expect([ok, error.code]).toEqual([false, code]);
      expect(error.message).not.toContain('Words of the server');
    }
    expect(await tryToAdd(upstream, timeout)).toMatchObject({ status: 422, body: { code } });
  });

  test('says unreachable where nothing listens', async () => {
    const { error } = await tryOut({ url: `http://127.0.0.1:${await freePort()}/mcp` });
    expect(error).toMatchObject({ code: 'unreachable', message: expect.stringMatching(/listen/) });
  });

  test('suggests OAuth when the server advertises it', async () => {
    await using upstream = await startUpstream();
    const challenge = `Bearer resource_metadata="${new URL('/metadata', upstream.url).href}"`;
    upstream.intercept = answering(401, { 'www-authenticate': challenge });
    expect((await tryOut(upstream)).error.suggests_oauth).toBe(true);
  });

  test('does not fall back to SSE when told to use HTTP', async () => {
    await using upstream = await startUpstream({ kind: 'sse' });
    expect((await tryOut(upstream, { transport: 'http' })).error.code).toBe('not_mcp');
  });
});

test("a server's name and version are kept only up to a length", async () => {
  const serverInfo = { name: 'n'.repeat(5_000), version: 'v'.repeat(5_000) };
  const initialize = () => ({ protocolVersion: '2025-11-25', capabilities: {}, serverInfo });
  await using upstream = await startUpstream({ kind: 'legacy', methods: { initialize } });
  const { server } = await admin.addConnector(upstream);
  expect(server).toEqual({ name: 'n'.repeat(200), version: 'v'.repeat(200) });
});

test("a check sends the connector's credential and no admin's, whoever asks for it", async () => {
  await using scene = await setScene(sluice, { connector: { auth: 'token', token: 'its-own' } });
  const person = await addPerson(sluice, { role: 'admin' });
  const [theirs, ours] = [await person.admin.post(`${scene.path}/check`), await scene.check()];
  expect(theirs.tools).toEqual(ours.tools);
  for (const { headers } of scene.upstream.requests)
    expect([headers.authorization, headers.cookie]).toEqual(['Bearer its-own', undefined]);
});

test.each([
  ['image/jpeg', '/9j/4AAQSkZJRgABAQAAAQABAAD/2Q=='],
  ['image/webp', 'UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA=='],
])('an %s sent with a new connector is its icon', async (type, icon_data) => {
  await using upstream = await startUpstream();
  const { name } = await admin.addConnector(upstream, { icon_data });
  const { headers } = await fetch(`${sluice.url}/api/connectors/icon?key=connector:${name}`, {
    headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}` },
  });
  expect(headers.get('content-type')).toBe(type);
});

test('a server that wants a closing slash works without one', async () => {
  await using scene = await setScene(sluice, {
    intercept: ({ url }, response) =>
      url === '/mcp' && response.writeHead(307, { location: '/mcp/' }).end(),
  });
  expect(textOf(await scene.client.call('look'))).toBe('{}');
});

test.each([
  [{ url: 'wss://localhost/mcp' }, /WebSocket/],
  [{ url: 'file:///etc/hosts' }, /https:\/\/ or http:\/\//],
  [{ name: 'Two__Words' }, /^name: Use lower-case/],
  [{ name: 'sluice' }, /reserved/],
  [{ accept_risk: false }, /accept_risk/],
  [{ auth: 'token' }, /token must be entered/],
  [{ headers: [{ name: 'Host', value: 'elsewhere' }] }, /Host is reserved/],
  [{ headers: [{ name: 'X-A', value: 'a\r\nX-B: b' }] }, /one line/],
  [{ scope: 'team' }, /Give a team/],
  [{ tools: ['absent'] }, /does not list a tool "absent"/],
])('adding with %j is refused with the cause, and leaves nothing', async (fields, cause) => {
  await using upstream = await startUpstream();
  const { total } = await admin.get('/api/connectors');
  expect(await tryToAdd(upstream, fields)).toMatchObject({
    status: 400,
    body: { detail: expect.stringMatching(cause) },
  });
  expect((await admin.get('/api/connectors')).total).toBe(total);
});

test('of two connectors added under one name at once, one is kept', async () => {
  await using upstream = await startUpstream();
  const replies = await Promise.all([1, 2].map(() => tryToAdd(upstream, { name: 'contested' })));
  expect(new Set(replies.map((reply) => reply.status))).toEqual(new Set([201, 409]));
});

describe('paged tool lists', () => {
  test('700 tools in pages of 50 all arrive', async () => {
    const tools = Array.from({ length: 700 }, (_, index) => readTool(`tool-${index}`));
    await using scene = await setScene(sluice, { tools, pageSize: 50 });
    expect(new Set(await scene.client.toolNames())).toEqual(new Set(tools.map(({ name }) => name)));
  });

  const manyTools = Array.from({ length: 500 }, () => readTool('other'));
  test.each([
    ['repeats a cursor', () => ({ tools: [], nextCursor: 'again' })],
    ['more than 10,000', ({ cursor = '' }) => ({ tools: manyTools, nextCursor: `${cursor}+` })],
    [
      'failed',
      ({ cursor }) => (cursor ? Promise.reject({ message: 'No' }) : { tools: [], nextCursor: '1' }),
    ],
  ])('a list that ends in "%s" leaves the last good one in force', async (cause, list) => {
    await using scene = await setScene(sluice);
    scene.upstream.methods['tools/list'] = list;
    const checked = await scene.check();
    expect(checked.error).toMatchObject({
      code: 'protocol',
      message: expect.stringContaining(cause),
    });
    expect(statesOf(checked)).toEqual({ look: 'matched', send: 'matched' });

    delete scene.upstream.methods['tools/list'];
    expect(await scene.check()).toMatchObject({ status: 'connected', error: null });
  });
});

describe('credentials', () => {
  const sentHeaders = async (scene) => {
    await scene.client.call('look');
    return scene.upstream.calls.at(-1).headers;
  };
  const withSecrets = {
    auth: 'token',
    token: ' Bearer first-token\n',
    headers: [
      { name: 'X-Api-Key', value: 'first-key' },
      { name: 'X-Region', value: 'eu' },
    ],
  };
  const SENT = { authorization: 'Bearer first-token', 'x-api-key': 'first-key', 'x-region': 'eu' };

  test.each(UPSTREAM_KINDS)('go with every request to a %s server', async (kind) => {
    await using scene = await setScene(sluice, { kind, connector: withSecrets });
    await scene.client.call('look');
    for (const { headers } of scene.upstream.requests) expect(headers).toMatchObject(SENT);
    expect(await admin.get(scene.path)).toMatchObject({
      token: expect.stringMatching(/^secret:\/\//),
      headers: [
        { secret: true, value: expect.stringMatching(/^secret:\/\//) },
        { secret: false, value: 'eu' },
      ],
    });
  });

  test('in the address become a secret Authorization header', async () => {
    await using upstream = await startUpstream();
    const { url } = await admin.addConnector({ url: upstream.url.replace('//', '//me:p%40ss@') });
    expect(url).toBe(upstream.url);
    expect(upstream.requests[0].headers.authorization).toBe(`Basic ${btoa('me:p@ss')}`);
  });

  test('stay through an edit that leaves them alone, and change with one that does not', async () => {
    await using scene = await setScene(sluice, { connector: withSecrets });
    const { url, headers } = await admin.get(scene.path);
    const emptied = headers.map((header) => (header.secret ? { ...header, value: '' } : header));
    for (const edit of [{ timeout_s: 30 }, { url, token: '', headers: emptied }]) {
      await admin.patch(scene.path, edit);
      expect(await sentHeaders(scene)).toMatchObject(SENT);
    }
    await admin.patch(scene.path, { token: 'second-token' });
    expect(await sentHeaders(scene)).toMatchObject({
      ...SENT,
      authorization: 'Bearer second-token',
    });
  });

  test('stay when a script sends back the references that it read', async () => {
    await using scene = await setScene(sluice, { connector: withSecrets });
    const { url, auth, token, headers } = await admin.get(scene.path);
    await admin.patch(scene.path, { url, auth, token, headers });
    expect(await sentHeaders(scene)).toMatchObject(SENT);
  });

  test('do not follow to another address, nor to a connector that names them', async () => {
    await using scene = await setScene(sluice, { connector: withSecrets });
    await using elsewhere = await startUpstream();
    expect(await admin.request('PATCH', scene.path, { url: elsewhere.url })).toMatchObject({
      status: 400,
      body: { detail: expect.stringContaining('must be entered') },
    });
    await tryToAdd(elsewhere, { auth: 'token', token: (await admin.get(scene.path)).token });
    expect(JSON.stringify(elsewhere.requests)).not.toContain('first-');
  });

  test('that the server refuses show in the call and in the status', async () => {
    await using scene = await setScene(sluice, { connector: withSecrets });
    scene.upstream.intercept = answering(401);
    expect(await scene.client.call('look')).toMatchObject({
      status: 200,
      code: 'upstream_unauthorized',
    });
    expect((await scene.check()).status).toBe('unauthorized');
  });
});

test('deleting is refused while an agent uses it, and then takes its secrets and grants', async () => {
  await using scene = await setScene(sluice, { connector: { auth: 'token', token: 'a-token' } });
  await admin.patch(scene.path, { enabled: false });
  expect((await admin.get(scene.path)).used_by).toEqual([scene.agent.name]);
  expect(await admin.request('DELETE', scene.path)).toMatchObject({
    status: 409,
    body: { code: 'in_use', detail: expect.stringContaining(scene.agent.name) },
  });

  await admin.delete(`/api/agents/${scene.agent.name}`);
  await admin.delete(scene.path);
  const rows = (await allDocuments(sluice)).organization.map((entry) => entry.write?.row);
  expect(JSON.stringify(rows)).not.toMatch(new RegExp(`${scene.name}\\b`));
});
