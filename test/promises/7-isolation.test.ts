// One slow, dead or malformed connector or tool never delays or breaks another.
import { expect, test } from 'vitest';
import { officialClient, wireClient } from '../support/agent.ts';
import { never, setScene, sluiceForFile, statesOf, textOf } from '../support/scene.ts';
import { actionTool, readTool, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

// Nothing that hangs here ends before the test's own time-out, so whatever waited for it would fail.
const PATIENT = { timeout_s: 3_600 };

async function expectServed(client, good) {
  expect(await client.toolNames()).toContain(`${good.name}__look`);
  expect(textOf(await client.call(`${good.name}__look`))).toBe('{}');
}

async function agentOfBoth(good, bad) {
  const agent = await admin.addAgent([good, bad].map(({ name }) => `connector:${name}`));
  return wireClient(sluice, agent.key);
}

test.each(UPSTREAM_KINDS)('a %s server that hangs holds up only its own calls', async (kind) => {
  await using good = await setScene(sluice, { kind });
  await using bad = await setScene(sluice, { kind, connector: PATIENT });
  const client = await agentOfBoth(good, bad);
  bad.upstream.requests.length = 0;
  bad.upstream.intercept = never;

  const stuck = Array.from({ length: 40 }, () => client.call(`${bad.name}__look`));
  const checking = bad.check();
  await expect.poll(() => bad.upstream.requests.length).toBeGreaterThan(1);
  await expectServed(client, good);
  expect((await good.check()).status).toBe('connected');
  await good.review('send', { state: 'disabled' });

  await bad.upstream.stop();
  expect((await checking).status).toBe('failing');
  expect((await Promise.all(stuck)).filter((reply) => !reply.error)).toEqual([]);
  await expectServed(client, good);
});

test('approved calls that hang hold up no other approval, even on the same server', async () => {
  await using scene = await setScene(sluice, {
    connector: PATIENT,
    tools: [actionTool('hang', { run: never }), actionTool('send')],
  });
  const approve = async (tool, args) =>
    admin.decide((await scene.client.call(tool, args)).approvalId, 'approve');
  for (let order = 0; order < 5; order++) await approve('hang', { order });
  await expect.poll(() => scene.upstream.calls).toHaveLength(5);

  const { id } = await approve('send');
  await expect.poll(() => scene.statusOf(id)).toBe('executed');
});

const DEEP = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
const replying = (type, body) => (response) =>
  response.writeHead(200, { 'content-type': type }).end(body);

test.each([
  ['a web page', replying('text/html', '<h1>Sign in</h1>')],
  ['cut-off JSON', replying('application/json', '{"jsonrpc":"2.0","id":1,"result":{')],
  ['a result that is no object', replying('application/json', '{"id":1,"result":7}')],
  ['an answer to something else', replying('application/json', '{"id":"x","result":{}}')],
  ['endless nesting', replying('application/json', DEEP)],
  ['endless nesting in an event', replying('text/event-stream', `data: ${DEEP}\n\n`)],
  ['events that are not JSON', replying('text/event-stream', 'data: null\n\ndata: }\n\n')],
  ['bytes that are not HTTP', (response) => response.socket.end('\0\u00ff nonsense')],
])('a server that answers with %s fails alone', async (_, reply) => {
  await using good = await setScene(sluice);
  await using bad = await setScene(sluice);
  const client = await agentOfBoth(good, bad);
  bad.upstream.intercept = (_request, response) => reply(response);

  expect(['outcome_unknown', 'result_too_large']).toContain(
    (await client.call(`${bad.name}__look`)).code,
  );
  expect(await bad.check()).toMatchObject({ status: 'failing', error: { code: 'protocol' } });
  await expectServed(client, good);
});

test('malformed tools are shown as invalid, and the rest work in the official client', async () => {
  const nested = JSON.parse(`${'{"not":'.repeat(200)}{}${'}'.repeat(200)}`);
  const badHeader = { type: 'object', properties: { a: { type: 'number', 'x-mcp-header': 'A' } } };
  await using scene = await setScene(sluice, {
    tools: [
      null,
      'text',
      { description: 'No name' },
      readTool('no-schema', { inputSchema: undefined }),
      readTool('array-schema', { inputSchema: { type: 'array' } }),
      readTool('numeric-description', { description: 7 }),
      readTool('control\0character'),
      readTool('deep', { inputSchema: { type: 'object', ...nested } }),
      readTool('huge', { description: 'x'.repeat(1024 * 1024) }),
      readTool('bad-header', { inputSchema: badHeader }),
      readTool('twin'),
      actionTool('twin'),
      readTool('sluice__wait_for_approval'),
      readTool('look'),
    ],
  });
  const { look, ...others } = statesOf(await admin.get(scene.path));
  expect(look).toBe('matched');
  expect(Object.values(others)).toEqual(Array(12).fill('invalid'));

  await using client = await officialClient(sluice, scene.agent.key, { bridge: scene.name });
  expect((await client.listTools()).tools.map((tool) => tool.name)).toEqual(['look']);
  expect((await client.callTool({ name: 'look', arguments: {} })).content[0].text).toBe('{}');
});

const branch = (kind) => ({ properties: { of: { $ref: '#' }, kind: { const: kind } } });
const doubling = Array.from({ length: 60 }, (_, level) => [
  level,
  { allOf: [0, 1].map(() => ({ $ref: `#/$defs/${level + 1}` })) },
]);

test.each([
  [
    'a pattern that backtracks',
    { properties: { a: { pattern: '^(a+)+$' } } },
    { a: `${'a'.repeat(80)}!` },
  ],
  [
    'references that double at each level',
    { $ref: '#/$defs/0', $defs: { ...Object.fromEntries(doubling), 60: { type: 'object' } } },
    {},
  ],
  [
    'alternatives that each recurse',
    { anyOf: [branch('and'), branch('or')] },
    JSON.parse(`${'{"of":'.repeat(60)}1${'}'.repeat(60)}`),
  ],
])('a schema with %s cannot stall the process', async (_, schema, args) => {
  await using scene = await setScene(sluice, {
    tools: [readTool('costly', { inputSchema: { type: 'object', ...schema } }), readTool('look')],
  });
  expect((await scene.client.call('costly', args)).code).toBe('invalid_arguments');
  await expectServed(scene.mcp, scene);
});
