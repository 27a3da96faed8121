import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { callBack, consent, startVendor } from '../oauth/vendor.ts';
import { runSluice, startSluice } from '../support/sluice.ts';
import { readTool, startUpstream } from '../support/upstream.ts';
import { startRegistry } from './registry.ts';

const stack = new AsyncDisposableStack();
let sluice, registry, folder;
beforeAll(async () => {
  registry = stack.use(await startRegistry({ notes: ['1.0.0', '1.4.0', '2.0.0'] }));
  sluice = stack.use(await startSluice({ env: registry.env }));
  folder = stack.adopt(mkdtempSync(join(tmpdir(), 'sluice-import-')), (path) =>
    rmSync(path, { recursive: true }),
  );
});
afterAll(() => stack.disposeAsync());

const textOf = (mcpServers) => JSON.stringify({ mcpServers });
const preview = async (text) =>
  (await sluice.admin.post('/api/connectors/import/preview', { text })).entries;
const apply = async (text, entries) =>
  (await sluice.admin.post('/api/connectors/import', { text, entries, accept_risk: true })).results;
const statuses = (results) => results.map(({ status, error }) => error?.code ?? status);

test('secrets reach the server and nothing else, and a second import adds nothing', async () => {
  await using upstream = await startUpstream({ tools: [readTool('look'), readTool('peek')] });
  const secrets = ['k7PathToken0123456789abcd', 'query&secret', 'header-secret'];
  const text = textOf({
    'Team Docs': {
      url: `${upstream.url}/${secrets[0]}?key=\${KEY}`,
      headers: { Authorization: `Bearer ${secrets[2]}`, Accept: 'text/plain' },
      disabledTools: ['peek'],
    },
  });
  const choices = [{ id: 0, fields: { KEY: secrets[1] } }];

  const results = await apply(text, choices);
  expect(results).toMatchObject([{ status: 'connected', connector: 'team-docs' }]);
  expect(upstream.requests.at(-1)).toMatchObject({
    url: `/mcp/${secrets[0]}?key=query%26secret`,
    headers: { authorization: `Bearer ${secrets[2]}` },
  });
  const docs = await sluice.admin.get('/api/connectors/team-docs');
  expect(docs.eligible_tools).toEqual(['look']);

  const again = await preview(text);
  expect(again.map(({ existing }) => existing)).toEqual(['team-docs']);
  expect(statuses(await apply(text, choices))).toEqual(['exists']);
  expect(statuses(await apply(text))).toEqual(['exists']);
  expect(await apply(text, [{ id: 0, fields: { KEY: 'another account' } }])).toMatchObject([
    { status: 'connected', connector: 'team-docs-2' },
  ]);

  const stored = await sluice.withDatabase(async (database) =>
    Promise.all((await database.collections()).map((collection) => collection.find().toArray())),
  );
  const seen = JSON.stringify([results, docs, again, stored, sluice.output]);
  expect(seen).toContain('team-docs');
  for (const secret of secrets) expect(seen).not.toContain(secret);
});

test.each([
  [
    ['--ignore-tool', 'peek'],
    ['get.a/b', 'look', 'look-up'],
  ],
  [['--ignore-tool=LOOK*', '--ignore-tool', '*.a/*'], ['peek']],
  [
    ['--ignore-tool', '.*', '--ignore-tool', '*O*-u*'],
    ['get.a/b', 'look', 'peek'],
  ],
])('a tool that a bridge held back with %j does not start approved', async (flags, approved) => {
  const tools = ['get.a/b', 'look', 'look-up', 'peek'].map((name) => readTool(name));
  await using upstream = await startUpstream({ tools });
  const [{ connector }] = await apply(
    textOf({ bridged: { command: 'npx', args: ['mcp-remote', upstream.url, ...flags] } }),
  );
  expect((await sluice.admin.get(`/api/connectors/${connector}`)).eligible_tools).toEqual(approved);
});

test('each entry succeeds or fails on its own', async () => {
  await using upstream = await startUpstream();
  await using broken = await startUpstream({
    intercept: (_, response) => response.writeHead(410).end(),
  });
  const text = textOf({
    good: { url: upstream.url },
    twin: { url: upstream.url },
    gone: { url: broken.url },
    blank: { url: upstream.url, headers: { 'X-Key': '<key>' } },
    loose: { command: 'uvx', args: ['clock'] },
    off: { url: upstream.url, disabled: true },
    script: { command: 'python', args: ['server.py'] },
  });
  expect((await sluice.admin.request('POST', '/api/connectors/import', { text })).body.code).toBe(
    'risk_not_accepted',
  );
  expect(statuses(await apply(text))).toEqual([
    'connected',
    'exists',
    'gone',
    'missing_fields',
    'unpinned_package',
    'disabled',
    'unsupported',
  ]);
});

test('a server that asks for OAuth awaits authorization', async () => {
  await using vendor = await startVendor();
  const text = textOf({ vendor: { command: 'npx', args: ['mcp-remote', vendor.url] } });
  const [result] = await apply(text);
  expect(result.status).toBe('awaiting_authorization');
  await callBack(sluice, await consent(result.authorize_url));
  expect((await sluice.admin.get('/api/connectors/vendor')).status).toBe('connected');
  expect(statuses(await apply(text))).toEqual(['exists']);
});

test('offline, a version is looked up only on request', async () => {
  const [entry] = await preview(textOf({ notes: { command: 'npx', args: ['notes@^1'] } }));
  expect(entry).toMatchObject({ version: null, wanted: '^1', latest_version: null });
  expect(registry.asked).toEqual([]);
  const versionOf = async (spec) =>
    (await sluice.admin.post('/api/connectors/import/version', { runner: 'npx', package: spec }))
      .version;
  expect(await Promise.all(['notes@^1', 'absent'].map(versionOf))).toEqual(['1.4.0', null]);
});

test('the command previews with no server, and applies beside one', async () => {
  await using upstream = await startUpstream();
  const file = join(folder, 'mcp.json');
  writeFileSync(
    file,
    textOf({
      'wiki\u001b[2J': { url: upstream.url },
      memo: { command: 'npx', args: ['notes', '--token', 'hunter22'] },
    }),
  );

  const shown = await runSluice(['import', file, '--json']);
  expect(JSON.parse(shown.stdout).entries[1].args).toEqual(['--token', '{token}']);

  const applied = await sluice.command(['import', file, '--apply'], { SLUICE_OFFLINE: '0' });
  expect(applied).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(
      /^wiki\\u\{1b\}\[2J: connected as "wiki-2j"\nmemo: failed. Local servers are turned off/,
    ),
  });
  await expect
    .poll(async () => (await sluice.admin.request('GET', '/api/connectors/wiki-2j')).status)
    .toBe(200);
});
