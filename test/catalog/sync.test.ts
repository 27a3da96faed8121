import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import {
  npmPackage,
  remote,
  row,
  settled,
  startOnline,
  startRegistry,
  startServers,
  syncNow,
} from './registry.ts';

const stack = new AsyncDisposableStack();
let sluice, registry, servers, temporal;

const packages = (...names) => names.map((name) => row(name, npmPackage(name)));
const remotes = (count) =>
  Array.from({ length: count }, (_, n) => row(`far-${n}`, remote(`${servers.origin}/open/${n}`)));
const listed = async () =>
  (await sluice.admin.get('/api/catalog?limit=1000')).items
    .filter(({ source }) => source === 'registry')
    .map(({ title }) => title.toLowerCase());
const greetings = (path) =>
  servers.requests.filter(
    ({ url, body }) => url.pathname === path && body.includes('"initialize"'),
  );
const refuse = (response, status, retryAfter) =>
  response.writeHead(status, retryAfter ? { 'retry-after': retryAfter } : {}).end();

beforeAll(async () => {
  servers = stack.use(await startServers());
  registry = stack.use(await startRegistry({ pageSize: 2, rows: packages('first') }));
  const address = registry.origin.replace('//', '//reader:hush-hush@');
  sluice = stack.use(
    await startOnline(registry, { MCP_REGISTRY_URL: address, DOCKER_CATALOG_URL: '' }),
  );
  const connection = await Connection.connect({ address: sluice.env.TEMPORAL_ADDRESS });
  stack.defer(() => connection.close());
  temporal = new Client({ connection, namespace: sluice.env.TEMPORAL_NAMESPACE });
  await settled(sluice);
});
afterAll(() => stack.disposeAsync());
beforeEach(() => {
  for (const server of [registry, servers])
    Object.assign(server, { intercept: null, requests: [] });
});

test('runs at once and then daily, with a credential that it never shows', async () => {
  expect(await listed()).toEqual(['first']);
  const { spec, policies } = await temporal.schedule.getHandle('registry-sync').describe();
  expect(spec.intervals[0].every).toBe(86_400_000);
  expect(policies.overlap).toBe('SKIP');

  const sources = await syncNow(sluice);
  expect(sources.docker.status).toBe('off');
  expect(registry.requests.map(({ headers }) => headers.authorization)).toEqual([
    `Basic ${btoa('reader:hush-hush')}`,
  ]);
  expect(JSON.stringify(sources) + sluice.output).not.toContain('hush-hush');
});

test.each([
  ['an error', (response) => refuse(response, 500), /HTTP 500/],
  ['a web page', (response) => response.end('<html>'), /not JSON with a "servers" list/],
  ['too much', (response) => response.end(Buffer.alloc(33 * 1024 * 1024)), /over 32 MiB/],
  [
    'pages in a circle',
    (response) => response.end('{"servers":[],"metadata":{"nextCursor":"2"}}'),
    /never end/,
  ],
])('keeps the old catalog when a later page is %s', async (_, answer, cause) => {
  registry.rows = packages('second', 'third', 'fourth');
  registry.intercept = (url, response) => url.searchParams.has('cursor') && answer(response);
  const { status, failure } = (await syncNow(sluice)).registry;
  expect([status, failure.message]).toEqual(['failed', expect.stringMatching(cause)]);
  expect(await listed()).toEqual(['first']);
});

test('follows numbered pages of the older, flat shape', async () => {
  registry.intercept = (url, response) => {
    const name = `page${url.searchParams.get('page') ?? 1}`;
    const flat = {
      name,
      packages: [{ registry_type: 'pypi', identifier: name, version: '1.0a1' }],
    };
    return response.end(JSON.stringify({ servers: [flat], metadata: { total_pages: 2 } }));
  };
  expect((await syncNow(sluice)).registry).toMatchObject({ status: 'synced', failure: null });
  expect(await listed()).toEqual(['page1', 'page2']);
});

test('waits as long as a registry or a server asks', async () => {
  registry.rows = remotes(1);
  for (const server of [registry, servers])
    server.intercept = (_, response) => server.requests.length === 1 && refuse(response, 429, '1');
  await syncNow(sluice);
  expect(await listed()).toEqual(['far 0']);
  for (const { requests } of [registry, servers])
    expect(requests[1].at).toBeGreaterThanOrEqual(requests[0].at + 1_000);
});

test.each(['0', '86400'])(
  'keeps what it knew of a server that stays busy, with Retry-After: %s',
  async (retryAfter) => {
    registry.rows = remotes(2);
    servers.intercept = (_, response) => refuse(response, 429, retryAfter);
    const { left_out } = (await syncNow(sluice)).registry;
    expect([await listed(), left_out[0].reason]).toEqual([['far 0'], 'down']);
  },
);

test('goes on after kill -9, in its pages and in its probes, and swaps only when whole', async () => {
  registry.rows = remotes(30);
  registry.pageSize = 10;
  registry.intercept = (url) => url.searchParams.get('cursor') === '20';
  await sluice.admin.post('/api/catalog/sync');
  await expect.poll(() => registry.requests.length).toBe(3);
  await sluice.kill();

  registry.intercept = null;
  servers.intercept = (url) => /\/2\d$/.test(url.pathname);
  await sluice.start();
  const progress = async () => (await sluice.admin.get('/api/catalog/sources')).sources[2].progress;
  await expect.poll(progress, { timeout: 60_000 }).toEqual({ read: 30, to_probe: 10 });
  expect(await listed()).toEqual(['far 0']);
  await sluice.kill();
  const hanging = servers.requests.filter(({ url }) => /\/2\d$/.test(url.pathname));
  expect(hanging.length).toBeLessThanOrEqual(4);

  servers.intercept = null;
  await sluice.start();
  await settled(sluice);
  expect(await listed()).toHaveLength(30);
  const cursors = registry.requests.map(({ url }) => url.searchParams.get('cursor'));
  expect(cursors).toEqual([null, '10', '20', '20']);
  for (let n = 0; n < 20; n++) expect(greetings(`/open/${n}`)).toHaveLength(1);
}, 180_000);

test('keeps the old catalog when no server at all can be reached', async () => {
  servers.intercept = (_, response) => response.destroy();
  expect((await syncNow(sluice)).registry.failure.message).toMatch(/None of its servers/);
  expect(await listed()).toHaveLength(30);
});

test.each([[[]], [null], [[{ renamed: 'fields' }, 7]]])(
  'keeps the old catalog when the registry suddenly lists %j',
  async (rows) => {
    registry.intercept = (_, response) => response.end(JSON.stringify({ servers: rows }));
    expect((await syncNow(sluice)).registry.failure?.message).toMatch(/no entry that can be read/);
    expect(await listed()).toHaveLength(30);
  },
);

test('leaves nothing but names of steps and counts in its histories', async () => {
  const payloads = [];
  const query = 'WorkflowType = "registrySync"';
  for await (const { history } of temporal.workflow.list({ query }).intoHistories()) {
    for (const event of history.events) {
      const { input } = event.activityTaskScheduledEventAttributes ?? {};
      const { result } = event.activityTaskCompletedEventAttributes ?? {};
      for (const { data } of (input ?? result)?.payloads ?? []) payloads.push(JSON.parse(data));
    }
  }
  const words = payloads.flatMap((each) => (typeof each === 'string' ? each : Object.values(each)));
  expect(new Set(words.filter((word) => typeof word !== 'number'))).toEqual(
    new Set([
      'docker',
      'registry',
      'readPages',
      'dropDuplicates',
      'probeServers',
      'swapIn',
      'done',
    ]),
  );
});

test('does not call a registry that asked for hours of peace, even on request', async () => {
  const tomorrow = new Date(Date.now() + 86_400_000).toUTCString();
  registry.intercept = (_, response) => refuse(response, 503, tomorrow);
  const failure = async () => (await syncNow(sluice)).registry.failure.message;
  await expect.poll(failure).toMatch(/not to be called before/);
  expect(registry.requests).toHaveLength(1);
});

test('offline, it has no Schedule, fetches nothing and still lists what it had', async () => {
  await sluice.kill();
  await sluice.start({ SLUICE_OFFLINE: '1' });
  await expect
    .poll(() =>
      temporal.schedule
        .getHandle('registry-sync')
        .describe()
        .catch(({ name }) => name),
    )
    .toBe('ScheduleNotFoundError');
  expect((await sluice.admin.request('POST', '/api/catalog/sync')).body.code).toBe('offline');
  expect(await listed()).toHaveLength(30);
  expect([...registry.requests, ...servers.requests]).toEqual([]);
});

test('neither probes nor installs an address that is not public', async () => {
  await using strict = await startOnline(registry, { SLUICE_TRUSTED_NETWORKS: '' });
  registry.rows = [...remotes(1), row('own', remote('{address}'))];
  await settled(strict);
  const { registry: source } = await syncNow(strict);
  expect(source.left_out).toMatchObject([{ reason: 'down', count: 1 }]);

  const [{ id }] = (await strict.admin.get('/api/catalog?way=address')).items;
  const values = { address: `${servers.origin}/open/own` };
  const { body } = await strict.admin.request('POST', `/api/catalog/items/${id}/install`, {
    values,
  });
  expect(body.detail).toMatch(/loopback address/);
  expect(servers.requests).toEqual([]);
});
