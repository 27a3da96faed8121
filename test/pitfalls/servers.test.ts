// What real servers do between and during calls, beyond the plain cases in test/calls.
import { describe, expect, test } from 'vitest';
import { setModelScene, WAYS } from '../models/scene.ts';
import { ERAS, officialClient, wireClient } from '../support/agent.ts';
import { never, setScene, sluiceForFile, statesOf, textOf, waived } from '../support/scene.ts';
import {
  actionTool,
  readTool,
  startUpstream,
  textResult,
  UPSTREAM_KINDS,
} from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

const unattendedSend = (run, options) =>
  setScene(sluice, {
    tools: [actionTool('send', { run })],
    connector: { tools: [waived('send')] },
    ...options,
  });

describe('a server that restarts', () => {
  test.each([
    ...UPSTREAM_KINDS.map((kind) => [kind, kind]),
    ['legacy', 'modern'],
    ['modern', 'legacy'],
  ])('as %s, and comes back as %s, is called again', async (before, kind) => {
    await using scene = await unattendedSend(undefined, { kind: before });
    await scene.client.call('send');
    await scene.upstream.stop();
    const { tools, url } = scene.upstream;
    await using restarted = await startUpstream({ kind, tools, port: Number(new URL(url).port) });
    // Sluice hears of the closed connections meanwhile.
    await scene.records();

    const send = async () => textOf(await scene.client.call('send'));
    await expect.poll(send, { interval: 250 }).toBe('{}');
    expect(restarted.calls).toHaveLength(1);
  });

  test.each([
    [404, ''],
    [404, 'session not found'],
    [404, '<html>Not Found</html>'],
    [400, 'Invalid session ID'],
    [400, 'Session not found'],
    [400, '{"error":"Session expired"}'],
    [401, 'Unauthorized: Session not found'],
    [410, 'Session terminated'],
  ])('and answers HTTP %i "%s" to the old session gets a new one', async (status, body) => {
    await using scene = await unattendedSend(undefined, { kind: 'legacy' });
    await scene.client.call('send');
    const forgotten = scene.upstream.calls[0].session.id;
    scene.upstream.intercept = ({ headers }, response) =>
      headers['mcp-session-id'] === forgotten && response.writeHead(status).end(body);

    expect(textOf(await scene.client.call('send'))).toBe('{}');
    expect(scene.upstream.calls).toHaveLength(2);
  });
});

const JSON_TYPE = { 'content-type': 'application/json' };
const STREAM_TYPE = { 'content-type': 'text/event-stream' };
const cutAfter = (headers, text) => (response) =>
  response.writeHead(200, headers).write(text, () => response.destroy());

test.each([
  ['a reset', (response) => response.socket.resetAndDestroy()],
  ['half of its JSON', cutAfter({ ...JSON_TYPE, 'content-length': 99 }, '{"jsonrpc":"2.0","res')],
  ['half an event', cutAfter(STREAM_TYPE, 'data: {"jsonrpc":"2.0","res')],
  ['a stream that cannot be resumed', cutAfter(STREAM_TYPE, 'id: 1\nretry: 1\ndata:\n\n')],
  ['an empty stream', (response) => response.writeHead(200, STREAM_TYPE).end()],
  ['HTTP 202', (response) => response.writeHead(202).end()],
  ["a proxy's HTTP 504", (response) => response.writeHead(504).end('Session timed out')],
])('an action that is answered with %s has an unknown outcome, and ran once', async (_, end) => {
  const run = (_args, { response }) => never(end(response));
  await using scene = await unattendedSend(run, { kind: 'legacy' });
  expect((await scene.client.call('send')).code).toBe('outcome_unknown');
  expect(scene.upstream.calls).toHaveLength(1);
});

test.each([
  ['closes each connection', ({ response }) => response.setHeader('connection', 'close')],
  ['resets an idle one', ({ request }, idle) => idle.push(() => request.socket.resetAndDestroy())],
  [
    'ends an idle event stream',
    ({ session }, idle) => idle.push(() => session.stream.end()),
    'sse',
  ],
])('calls go on after a server %s', async (_, prepare, kind = 'legacy') => {
  const whenIdle = [];
  const run = (_args, context) => textResult('Sent.', prepare(context, whenIdle));
  await using scene = await unattendedSend(run, { kind });
  for (const count of [1, 2, 3]) {
    expect(textOf(await scene.client.call('send'))).toBe('Sent.');
    whenIdle.pop()?.();
    expect(await scene.records()).toHaveLength(count);
  }
  expect(scene.upstream.calls).toHaveLength(3);
});

test('neither a cookie nor a session passes to the next agent of the same name', async () => {
  const run = (_args, { response }) => textResult('Sent.', response.setHeader('set-cookie', 'a=1'));
  await using scene = await unattendedSend(run, { kind: 'legacy' });
  await scene.client.call('send');
  const { name, team } = scene.agent;
  await admin.delete(`/api/agents/${name}`);
  const heir = await admin.post('/api/agents', { name, team, policy: ['*'] });
  await wireClient(sluice, heir.key, { bridge: scene.name }).call('send');

  const [first, second] = scene.upstream.calls;
  expect(second.session.id).not.toBe(first.session.id);
  expect(second.headers.cookie).toBeUndefined();
});

test.each(ERAS.flatMap((era) => UPSTREAM_KINDS.map((kind) => [era, kind])))(
  'a %s agent hears the progress of a %s server before that asks for input',
  async (era, kind) => {
    const heard = Promise.withResolvers();
    const params = { message: 'Go on?', requestedSchema: { type: 'object', properties: {} } };
    async function run(_args, { progress, ask }) {
      progress({ progress: 1 });
      await heard.promise;
      return textResult((await ask({ go: { method: 'elicitation/create', params } })).go.action);
    }
    await using scene = await unattendedSend(run, { kind });
    const options = { era, bridge: scene.name, capabilities: { elicitation: {} } };
    await using client = await officialClient(sluice, scene.agent.key, options);
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: {} }));

    const { content } = await client.callTool({ name: 'send' }, { onprogress: heard.resolve });
    expect(content[0].text).toBe('accept');
  },
);

test('numbers that a double cannot tell apart keep their digits, and have an approval each', async () => {
  await using scene = await setScene(sluice);
  const numbers = [
    ['9007199254740992', '9007199254740993'],
    ['-9223372036854775808', '-9223372036854775807'],
    ['0.1', '0.10000000000000000001'],
    ['1e400', '2e400'],
  ].flat();
  const ids = [];
  for (const digits of numbers) {
    const { approvalId } = await scene.client.call('send', { to: [{ id: JSON.rawJSON(digits) }] });
    const shown = await admin.request('GET', `/api/approvals/${approvalId}`);
    expect(shown.text).toContain(`{"id":${digits}}`);
    ids.push(approvalId);
  }
  expect(new Set(ids).size).toBe(numbers.length);

  await admin.decide(ids[3], 'approve');
  await expect.poll(() => scene.statusOf(ids[3])).toBe('executed');
  expect(textOf(await scene.client.collect(ids[3]))).toBe(`{"to":[{"id":${numbers[3]}}]}`);
});

describe('a tool list', () => {
  const [a, b] = [readTool('a'), readTool('b')];
  const paged =
    (pages) =>
    ({ cursor = 'first' }) =>
      pages[cursor];

  test.each([
    ['an empty page', { first: { tools: [], nextCursor: '2' }, 2: { tools: [a, b] } }],
    ['a null cursor', { first: { tools: [a, b], nextCursor: null } }],
    ['a number as cursor', { first: { tools: [a], nextCursor: 2 }, 2: { tools: [b] } }],
    ['pages that overlap', { first: { tools: [a], nextCursor: '2' }, 2: { tools: [a, b] } }],
  ])('with %s arrives whole', async (_, pages) => {
    await using scene = await setScene(sluice, { methods: { 'tools/list': paged(pages) } });
    expect(await scene.client.toolNames()).toEqual(['a', 'b']);
  });

  test.each([
    ['go in a circle', ({ cursor }) => ({ tools: [a], nextCursor: cursor === 'x' ? 'y' : 'x' })],
    ['lose their list', ({ cursor }) => (cursor ? {} : { tools: [a], nextCursor: 'x' })],
  ])('whose pages %s leaves the last good one in force', async (_, list) => {
    await using scene = await setScene(sluice);
    scene.upstream.methods['tools/list'] = list;
    expect((await scene.check()).error.code).toBe('protocol');
    expect(await scene.client.toolNames()).toContain('look');
  });

  test('that spells the same definitions another way is no drift', async () => {
    const withLimit = (maximum, required) => ({
      inputSchema: { type: 'object', properties: { page: { maximum, required } } },
    });
    const spellings = [
      [{}, { annotations: {} }],
      [{}, { annotations: { destructiveHint: true, idempotentHint: false } }],
      [withLimit(10, ['x', 'y']), withLimit(JSON.rawJSON('10.0'), ['y', 'x'])],
    ];
    const listed = (side) => spellings.map((pair, at) => actionTool(`tool-${at}`, pair[side]));
    await using scene = await setScene(sluice, { tools: listed(0) });
    scene.upstream.tools = listed(1);
    expect(Object.values(statesOf(await scene.check()))).toEqual(spellings.map(() => 'matched'));
  });
});

test('schemas of every dialect are served as they came, and let what fits through', async () => {
  const draft = (name) => `http://json-schema.org/draft-${name}/schema#`;
  const of = (value, rest) => ({ type: 'object', properties: { value }, ...rest });
  const cases = [
    [of({ minimum: 0, exclusiveMinimum: true }, { $schema: draft('04') }), 1],
    [of({ items: [{ type: 'string' }] }, { $schema: draft('07') }), ['a', 1]],
    [of({ $ref: '#/definitions/a' }, { definitions: { a: { type: 'string' } } }), 'a'],
    [of({ $ref: '#' }), { value: {} }],
    [of({ $ref: 'file:///schema.json' }), 1],
    [of({ type: 'string', nullable: true }), null],
    [of({ type: 'string', 'x-mcp-header': 'Value' }), null],
    [of({ type: 'string', pattern: '^(?!-)[\\w\\-]+$' }), 'a-b'],
    [of({ type: 'string', pattern: '^\\S+\\s\\S+$' }), 'a\u00a0b'],
    [of({ type: 'string', pattern: '^\\w+ \\d+$' }), 'José ٤٢'],
    [of({ type: 'number', multipleOf: 0.01 }), 19.99],
    [of({ type: 'integer' }), JSON.rawJSON('3.0')],
    [of(true, { required: [], 'x-vendor': { $ref: 7 } }), 1],
  ];
  const tools = cases.map(([inputSchema], at) => readTool(`tool-${at + 10}`, { inputSchema }));
  await using scene = await setScene(sluice, { tools });
  expect((await scene.client.send('tools/list')).result.tools).toEqual(tools);

  const answers = [];
  for (const [at, [, value]] of cases.entries())
    answers.push(textOf(await scene.client.call(tools[at].name, { value })));
  expect(answers).toEqual(cases.map(([, value]) => JSON.stringify({ value })));
});

test('what fits a pattern in no script, and a required null, are still refused', async () => {
  const properties = {
    word: { type: 'string', pattern: '^\\w+$' },
    code: { type: 'string', pattern: '^[a-z]\\d$' },
    region: { type: 'string', 'x-mcp-header': 'Region' },
  };
  const inputSchema = { type: 'object', properties, required: ['region'] };
  const tools = [readTool('look', { inputSchema })];
  await using scene = await setScene(sluice, { tools, era: 'legacy' });
  for (const args of [{ word: 'é;' }, { word: '🌍' }, { code: 'é1' }, { region: null }])
    expect((await scene.client.call('look', { region: 'eu', ...args })).code).toBe(
      'invalid_arguments',
    );
});

test('a disabled tool is not reached by another spelling of its name', async () => {
  await using scene = await setScene(sluice, { tools: [readTool('a.b')], era: 'legacy' });
  const [{ public_name: publicName }] = (await scene.review('a.b', { state: 'disabled' })).tools;
  for (const name of ['a.b', 'A.B', 'a.b ', 'a_b', publicName, `${scene.name}__a.b`])
    for (const door of [scene.client, scene.mcp])
      expect((await door.call(name)).code).toBe('unknown_tool');
  expect(scene.upstream.calls).toEqual([]);
});

test('a tool that is disabled while a model runs is not called again', async () => {
  async function look() {
    await admin.patch(`/api/connectors/${scene.connector}/tools/look`, { state: 'disabled' });
    return textResult('Looked.');
  }
  await using scene = await setModelScene(sluice, WAYS[0], { look });
  const turn = { calls: [[scene.names.look]] };
  scene.script(turn, turn);
  const [{ name }] = (await scene.run()).calls;
  expect((await wireClient(sluice, scene.agent.key).call(name)).code).toBe('unknown_tool');
  expect(scene.ran()).toEqual(['look']);
});
