import { afterAll, beforeAll, expect, test } from 'vitest';
import { addPerson } from '../support/people.ts';
import { startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';
import { addCaller, applyFile } from './scene.ts';

const SECRET = 'the-connector-credential';
const rule = (id, action, applies, regex) => ({ id, action, applies, match: { regex } });

let sluice, upstream;
beforeAll(async () => {
  const tools = [
    readTool('echo'),
    readTool('leak', {
      run: (_, { request }) => textResult(`${request.headers['x-key']} 4242-4242`),
    }),
    readTool('forbidden', { run: () => textResult('classified plans') }),
    readTool('large', { run: () => textResult('é'.repeat(3_000_000)) }),
    actionTool('send'),
  ];
  [sluice, upstream] = await Promise.all([
    startSluice(),
    startUpstream({
      tools,
      capabilities: { tools: {}, resources: {} },
      methods: {
        'resources/read': ({ uri }) => ({ contents: [{ uri, text: 'Pay 4242-4242' }] }),
      },
    }),
  ]);
  const connector = {
    id: 'shop',
    upstream,
    headers: { 'X-Key': { secret: 'env/SHOP_KEY' } },
    tools: { echo: {}, leak: {}, forbidden: {}, large: {}, send: {} },
  };
  const rules = [
    rule('card', 'redact', 'both', '[0-9]{4}-[0-9]{4}'),
    rule('no-export', 'block', 'arguments', 'export all'),
    rule('no-plans', 'block', 'results', 'classified'),
  ];
  await applyFile(sluice, [connector], { rules, env: { SHOP_KEY: SECRET } });
});
afterAll(() => Promise.all([sluice.stop(), upstream.stop()]));

const switchCapture = (enabled) => sluice.admin.put('/api/capture', { enabled });
const contentOf = ({ id }) => sluice.admin.request('GET', `/api/requests/${id}/content`);

/** The record and the content of the one call that a new agent makes. */
async function traceOf(call, fields) {
  const agent = await addCaller(sluice, 'shop', fields);
  await call(agent);
  const [record] = await agent.records();
  return { record, ...(await contentOf(record)) };
}

test('nothing is kept until capture is on, and what was kept outlasts it', async () => {
  const echo = (agent) => agent.call('echo', { word: 'periwinkle' });
  const notKept = { record: { captured: false }, status: 404, body: { code: 'not_captured' } };
  expect(await sluice.admin.get('/api/capture')).toEqual({ enabled: false });
  expect(await traceOf(echo)).toMatchObject(notKept);

  await switchCapture(true);
  const { record } = await traceOf(echo);
  await switchCapture(false);
  expect(await traceOf(echo)).toMatchObject(notKept);
  expect(record.captured).toBe(true);
  expect((await contentOf(record)).body).toEqual({
    arguments: { word: 'periwinkle' },
    result: textResult('{"word":"periwinkle"}'),
    error: null,
  });

  const stored = await sluice.withDatabase(async (database) => {
    const collections = await database.collections();
    const raw = await Promise.all(collections.map((it) => it.find({}, { raw: true }).toArray()));
    return Buffer.concat(raw.flat());
  });
  expect(stored.includes(record.id)).toBe(true);
  expect(stored.includes('periwinkle')).toBe(false);
  await switchCapture(true);
});

test('content is kept as masking and redaction left it', async () => {
  const { body } = await traceOf((agent) => agent.call('leak', { card: '1111-2222', key: SECRET }));
  expect(body.arguments).toEqual({ card: '[redacted:card]', key: '[secret]' });
  expect(body.result).toEqual(textResult('[secret] [redacted:card]'));

  const read = await traceOf((agent) => agent.send('resources/read', { uri: 'note://a' }));
  expect(read.body).toMatchObject({
    arguments: { uri: 'note://a' },
    result: { contents: [{ text: 'Pay [redacted:card]' }] },
  });
});

test.each([
  ['rule_blocked', 'echo', { query: 'export all' }, {}],
  ['invalid_arguments', 'echo', ['1111-2222'], {}],
  ['unknown_tool', 'nothing', { card: '1111-2222' }, {}],
  ['authority_denied', 'echo', { card: '1111-2222' }, { authority: { read: 'deny' } }],
  ['approval_pending', 'send', { card: '1111-2222' }, {}],
])('nothing is kept of a call that ends in %s', async (code, tool, args, fields) => {
  expect(await traceOf((agent) => agent.call(tool, args), fields)).toMatchObject({
    record: { error_code: code, captured: false },
    status: 404,
  });
});

test('a blocked result is not kept', async () => {
  const { body, text } = await traceOf((agent) => agent.call('forbidden', { a: 1 }));
  expect(body).toMatchObject({
    arguments: { a: 1 },
    result: null,
    error: { data: { code: 'rule_blocked' } },
  });
  expect(text).not.toContain('classified');
});

test('an approved call is kept, with 64-bit digits whole', async () => {
  const { record, text } = await traceOf(async (agent) => {
    const args = { id: JSON.rawJSON('9007199254740993'), card: '1111-2222' };
    const { approvalId } = await agent.call('send', args);
    await sluice.admin.decide(approvalId, 'approve');
    await expect.poll(async () => (await agent.collect(approvalId)).code).toBeUndefined();
  });
  expect(record).toMatchObject({ outcome: 'succeeded', captured: true });
  expect(text).toContain('"arguments":{"id":9007199254740993,"card":"[redacted:card]"}');
  expect(text).toContain('"result":{"content"');
});

test('a result of several megabytes is kept whole', async () => {
  const { body } = await traceOf((agent) => agent.call('large'));
  expect(body.result.content[0].text === 'é'.repeat(3_000_000)).toBe(true);
});

test('reading content and switching capture each need a permission of their own', async () => {
  const { record } = await traceOf((agent) => agent.call('echo'));
  const statusesWith = async (permission) => {
    const { request: send } = (await addPerson(sluice, { permissions: [permission] })).admin;
    return [
      await send('GET', `/api/requests/${record.id}`),
      await send('GET', `/api/requests/${record.id}/content`),
      await send('PUT', '/api/capture', { enabled: true }),
    ].map((response) => response.status);
  };
  expect(await statusesWith('requests.read')).toEqual([200, 403, 403]);
  expect(await statusesWith('requests.content.read')).toEqual([404, 200, 403]);
  expect(await statusesWith('organization.settings.manage')).toEqual([404, 403, 200]);
});
