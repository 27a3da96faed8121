import { request } from 'undici';
import { describe, expect, test } from 'vitest';
import { adminClient, uniqueName } from '../support/admin.ts';
import { setScene, sluiceForFile } from '../support/scene.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

const { paths } = await admin.get('/api/openapi.json');
const operations = Object.entries(paths).flatMap(([template, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    method: method.toUpperCase(),
    template,
    path: template.replace(/\{\w+\}/g, 'absent'),
    isOpen: operation.security?.length === 0,
    hasBody: operation.requestBody !== undefined,
  })),
);
const nameOf = ({ method, template }) => `${method} ${template}`;

test('only the routes that a stranger needs are open', () => {
  const mayBeOpen = new Set([
    'GET /api/openapi.json',
    'GET /api/config/schema.json',
    'GET /api/oauth/callback',
    'GET /api/oauth/client.json',
    'GET /api/session',
    'POST /api/session',
    'POST /api/setup',
    'POST /api/join',
    'GET /api/sso/start',
    'GET /api/sso/callback',
    'POST /api/join/preview',
  ]);
  const open = operations.filter(({ isOpen }) => isOpen).map(nameOf);
  expect(open).toContain('POST /api/session');
  expect(open.filter((name) => !mayBeOpen.has(name))).toEqual([]);
});

test("every other route is refused with no credential, a wrong one or an agent's key", async () => {
  const { key } = await admin.addAgent([]);
  const closed = operations.filter(({ isOpen }) => !isOpen);
  expect(closed.map(nameOf)).toContain('POST /api/approvals/{id}/decision');
  for (const token of ['', `${sluice.env.SLUICE_ADMIN_TOKEN}x`, key]) {
    for (const operation of closed) {
      const { method, path } = operation;
      const { status, body } = await adminClient(sluice.url, token).request(method, path);
      expect([nameOf(operation), status, body.code]).toEqual([
        nameOf(operation),
        401,
        'unauthenticated',
      ]);
    }
  }
});

test('no route fails on a body of the wrong shape, or on a name that does not exist', async () => {
  // A page asks for a test's progress before the test has begun, so any id is a waiting one.
  const asked = operations
    .filter(({ template }) => template !== '/api/sandbox-tests/{id}')
    .filter(({ hasBody, path }) => hasBody || path.includes('absent'));
  for (const { method, path, hasBody } of asked) {
    for (const body of hasBody ? [null, [], { name: { $ne: null } }] : [undefined]) {
      const { status, headers } = await admin.request(method, path, body);
      expect([method, path, status < 500 && headers.get('content-type')]).toEqual([
        method,
        path,
        'application/problem+json',
      ]);
    }
  }
});

test('a problem names each field that is wrong', async () => {
  const { body } = await admin.request('POST', '/api/teams', { id: 'Not A Slug', colour: 1 });
  expect(body).toMatchObject({ status: 400, title: 'Bad Request', code: 'invalid_request' });
  expect(body.detail).toMatch(/id: Use lower-case.*name: Required.*colour/);
  expect((await admin.request('GET', '/api/absent')).body.code).toBe('no_such_route');
});

describe("other sites' pages", () => {
  const statusOf = async (path, headers) => {
    const { statusCode, body } = await request(sluice.url + path, {
      headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}`, ...headers },
    });
    await body.dump();
    return statusCode;
  };
  const local = `localhost:${sluice.env.SLUICE_PORT}`;

  test.each([
    { origin: 'https://elsewhere.example' },
    { origin: 'null' },
    { origin: 'http://127.0.0.1:1' },
    { host: 'rebound.example', origin: 'http://rebound.example' },
    { host: '127.0.0.1.rebound.example' },
  ])('are refused with %j', async (headers) => {
    for (const path of ['/api/teams', '/mcp']) expect(await statusOf(path, headers)).toBe(403);
  });

  test('are told from the console, under either name for this machine', async () => {
    expect(await statusOf('/api/teams', { origin: sluice.url })).toBe(200);
    expect(await statusOf('/api/teams', { host: local, origin: `http://${local}` })).toBe(200);
  });

  test('cannot frame the console, or climb out of its folder', async () => {
    const { headers } = await fetch(`${sluice.url}/approvals`);
    expect(headers.get('content-type')).toContain('text/html');
    expect(headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    expect(await statusOf('/_app/..%2f..%2f..%2fpackage.json')).toBe(404);
  });
});

test('lists come newest first, in pages that miss and repeat nothing', async () => {
  await using scene = await setScene(sluice);
  const { name, team } = scene.agent;
  const agents = [name];
  for (let order = 0; order < 4; order++) {
    await scene.client.call('send', { order });
    agents.push(
      (await admin.post('/api/agents', { name: uniqueName('a'), team, policy: [] })).name,
    );
  }
  await scene.client.call('look');

  async function walk(path, pick) {
    const pages = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await admin.get(`${path}&limit=2&cursor=${cursor}`);
      pages.unshift(page);
      cursor = page.next_cursor;
    }
    const items = pages.flatMap((page) => page.items.toReversed());
    expect(new Set(pages.map((page) => page.total))).toEqual(new Set([items.length]));
    return items.map(pick);
  }
  const outcomes = (filter) => walk(`/api/requests?agent=${name}&${filter}`, (r) => r.outcome);

  expect(await walk(`/api/agents?team=${team}`, (agent) => agent.name)).toEqual(agents);
  expect(await walk(`/api/approvals?agent=${name}`, (a) => a.arguments.order)).toEqual([
    0, 1, 2, 3,
  ]);
  expect(await outcomes('')).toEqual([...Array(4).fill('pending'), 'succeeded']);
  expect(await outcomes('outcome=succeeded')).toEqual(['succeeded']);
  expect(await outcomes(`resource=tool:${scene.name}/look`)).toEqual(['succeeded']);
  expect(await outcomes('since=2999-01-01T00:00:00Z')).toEqual([]);
});

test('the event stream tells of a new approval', async () => {
  await using scene = await setScene(sluice);
  const { body } = await request(`${sluice.url}/api/events`, {
    headers: { authorization: `Bearer ${sluice.env.SLUICE_ADMIN_TOKEN}` },
  });
  let heard = '';
  body.on('data', (chunk) => (heard += chunk)).on('error', () => {});
  await scene.client.call('send');
  await expect.poll(() => heard).toContain('event: approvals');
  body.destroy();
});
