import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ERAS, officialClient, wireClient } from '../support/agent.ts';
import { startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';
import { rule } from './engine.ts';
import { applyOrganization, declared, KEY, keyedAgent } from './organization.ts';

const CARD = '4111111111111111';
const MARK = '[redacted:card-numbers]';
const AWS_KEY = `AKIA${'Q7'.repeat(8)}`;
const BLOCKED = {
  code: -32603,
  message: 'Tool invocation blocked by policy',
  data: expect.objectContaining({ code: 'rule_blocked' }),
};

/** What the server does at its next call. */
let respond;
const run = (args, context) => respond(args, context);
const regionSchema = {
  type: 'object',
  properties: { note: { type: 'string', 'x-mcp-header': 'Note' } },
};
const lookup = readTool('lookup-customer', { run });
const search = readTool('search', { inputSchema: regionSchema });
const ticket = actionTool('create-ticket');

const stack = new AsyncDisposableStack();
let sluice, upstream, agent, bridge;

const organization = (...ticketRules) => ({
  rules: [rule('secrets', 'detect', { secrets: true })],
  connectors: [
    {
      id: 'crm',
      url: upstream.url,
      rules: [
        rule(
          'no-bulk-export',
          'block',
          { regex: 'export all' },
          { applies: 'arguments', argument: 'query' },
        ),
        rule('classified', 'block', { regex: 'TOP SECRET' }),
        rule('staff-ids', 'redact', { regex: 'EMP-[0-9]{4}' }),
      ],
      tools: [
        declared(lookup, {
          rules: [
            rule(
              'card-numbers',
              'redact',
              { regex: String.raw`\b[0-9]{13,19}\b` },
              { applies: 'results' },
            ),
          ],
        }),
        declared(search),
        declared(ticket, {
          rules: [
            rule('short-title', 'redact', { maxLength: 5 }, { argument: 'title' }),
            rule('known-queue', 'redact', { allow: ['billing'] }, { argument: 'queue' }),
            ...ticketRules,
          ],
        }),
      ],
    },
  ],
  teams: [{ id: 'support', allowance: ['connector:crm'] }],
  agents: [keyedAgent('helpdesk', 'support')],
});

beforeAll(async () => {
  upstream = stack.use(
    await startUpstream({
      tools: [lookup, search, ticket],
      capabilities: { tools: {}, prompts: {}, resources: {}, completions: {} },
    }),
  );
  sluice = stack.use(await startSluice());
  await applyOrganization(sluice, organization());
  agent = wireClient(sluice, KEY);
  bridge = wireClient(sluice, KEY, { bridge: 'crm' });
});
afterAll(() => stack.disposeAsync());

const lastRecord = async () => (await sluice.admin.get('/api/requests?limit=1')).items[0];

function lookUp(result, args) {
  respond = () => result;
  return agent.call('crm__lookup-customer', args);
}

describe('arguments', () => {
  test.each(ERAS)('a block sends nothing, and gives the fixed error (%s)', async (era) => {
    const sent = upstream.calls.length;
    for (const [door, name] of [
      [undefined, 'crm__search'],
      ['crm', 'search'],
    ]) {
      const client = wireClient(sluice, KEY, { era, bridge: door });
      const { status, error } = await client.call(name, { query: 'now export all customers' });
      expect({ status, error }).toEqual({ status: 200, error: BLOCKED });
      expect(await lastRecord()).toMatchObject({
        outcome: 'rejected',
        error_code: 'rule_blocked',
        rule: 'no-bulk-export',
        rule_action: 'block',
      });
    }
    expect(upstream.calls).toHaveLength(sent);
  });

  test('a call that no rule matches passes as it came, with no rule on its record', async () => {
    const args = { note: 'export all', id: JSON.rawJSON('9007199254740993') };
    await agent.call('crm__search', args, { headers: { 'mcp-param-note': 'export all' } });
    expect(upstream.calls.at(-1).body).toContain(JSON.stringify(args));
    expect(await lastRecord()).toMatchObject({ outcome: 'succeeded', rule: null });
  });

  test('a detection changes nothing and is recorded', async () => {
    const { result } = await agent.call('crm__search', { query: AWS_KEY });
    expect(result.content[0].text).toContain(AWS_KEY);
    expect(await lastRecord()).toMatchObject({
      outcome: 'succeeded',
      rule: 'secrets',
      rule_action: 'detect',
    });
  });

  test('the server gets only what is redacted, in the body, its headers and _meta', async () => {
    await wireClient(sluice, KEY, { era: 'legacy' }).send('tools/call', {
      name: 'crm__search',
      arguments: { note: 'by EMP-1234', deep: [{ who: 'EMP-1234' }] },
      _meta: { who: 'EMP-1234' },
    });
    const { arguments: args, headers, body } = upstream.calls.at(-1);
    expect(args).toEqual({
      note: 'by [redacted:staff-ids]',
      deep: [{ who: '[redacted:staff-ids]' }],
    });
    expect(headers['mcp-param-note']).toBe('by [redacted:staff-ids]');
    expect(body).not.toContain('EMP-1234');
  });
});

describe('results', () => {
  test("a tool's rule redacts its results, not its arguments or another tool's", async () => {
    respond = (args) => textResult(`Card ${args.card}.`);
    await using client = await officialClient(sluice, KEY);
    const call = (name) => client.callTool({ name, arguments: { card: CARD } });
    expect((await call('crm__lookup-customer')).content[0].text).toBe(`Card ${MARK}.`);
    expect(upstream.calls.at(-1).arguments).toEqual({ card: CARD });
    expect((await call('crm__search')).content[0].text).toContain(CARD);
  });

  test('a value leaves by no field, and media pass whole', async () => {
    const image = { type: 'image', mimeType: 'image/png', data: `AA/${CARD}/AAA` };
    const everywhere = (text, number) => ({
      content: [
        { type: 'text', text },
        { type: 'resource', resource: { uri: `crm://cards/${text}`, text } },
        { type: 'resource_link', uri: 'crm://card', name: text, description: text },
        image,
      ],
      structuredContent: { cards: [{ text, number }], count: 1 },
      _meta: { text },
      data: { text },
    });
    const { result } = await lookUp(everywhere(CARD, Number(CARD)));
    expect(result).toEqual({ ...everywhere(MARK, MARK), resultType: 'complete' });
  });

  test('errors are redacted or blocked too', async () => {
    const failWith = (message) => {
      respond = () => Promise.reject({ code: -32000, message, data: { message } });
      return agent.call('crm__lookup-customer');
    };
    expect((await failWith(CARD)).error).toEqual({
      code: -32000,
      message: MARK,
      data: { message: MARK },
    });
    expect((await failWith('TOP SECRET')).error).toEqual(BLOCKED);
  });

  test('progress is redacted, and an update that is blocked is dropped', async () => {
    respond = (_args, { progress }) => {
      ['TOP SECRET', `Read ${CARD}`].forEach((message, at) => progress({ progress: at, message }));
      return textResult('done');
    };
    const { notifications, result } = await agent.send('tools/call', {
      name: 'crm__lookup-customer',
      _meta: { progressToken: 1 },
    });
    expect(notifications.map(({ params }) => params.message)).toEqual([`Read ${MARK}`]);
    expect(result.content[0].text).toBe('done');
  });

  test.each([
    ['classified', textResult('TOP SECRET plans')],
    ['card-numbers', { content: [], structuredContent: { [CARD]: 'a key' } }],
  ])('a result that %s blocks is a failed call', async (id, result) => {
    expect((await lookUp(result)).error).toEqual(BLOCKED);
    expect(await lastRecord()).toMatchObject({
      outcome: 'failed',
      error_code: 'rule_blocked',
      rule: id,
      rule_action: 'block',
    });
  });
});

describe('a large message', () => {
  const FILLER = 'é "quoted"\n\u2028'.repeat(10_000);

  test.each(ERAS)('is redacted both ways, and otherwise passes whole (%s)', async (era) => {
    const rows = (card) => Array.from({ length: 5_000 }, (_, id) => ({ id, card }));
    respond = ({ note }) => ({
      ...textResult(note + CARD),
      structuredContent: { rows: rows(CARD) },
    });
    const { result } = await wireClient(sluice, KEY, { era }).call('crm__lookup-customer', {
      note: `EMP-1234${FILLER}`,
    });
    expect(upstream.calls.at(-1).arguments.note === `[redacted:staff-ids]${FILLER}`).toBe(true);
    expect(result.content[0].text === `[redacted:staff-ids]${FILLER}${MARK}`).toBe(true);
    expect(result.structuredContent.rows).toEqual(rows(MARK));
    expect(await lastRecord()).toMatchObject({ outcome: 'succeeded', rule: 'staff-ids' });
  });

  test('is blocked both ways', async () => {
    const text = `${FILLER}TOP SECRET`;
    expect((await lookUp(textResult('fine'), { text })).error).toEqual(BLOCKED);
    expect(await lastRecord()).toMatchObject({ outcome: 'rejected', rule: 'classified' });
    expect((await lookUp(textResult(text))).error).toEqual(BLOCKED);
    expect(await lastRecord()).toMatchObject({ outcome: 'failed', rule: 'classified' });
  });

  test('is overtaken by no small one', async () => {
    respond = (_args, { progress }) => {
      [FILLER + CARD, 'small'].forEach((message, at) => progress({ progress: at, message }));
      return textResult(FILLER);
    };
    const { notifications, result, error } = await agent.send('tools/call', {
      name: 'crm__lookup-customer',
      _meta: { progressToken: 1 },
    });
    expect(error).toBeUndefined();
    const endings = notifications.map(({ params }) => params.message.slice(-MARK.length));
    expect(endings).toEqual([MARK, 'small']);
    expect(result.content[0].text === FILLER).toBe(true);
  });
});

test.each([
  [AWS_KEY, CARD, 'card-numbers'],
  ['EMP-1234', AWS_KEY, 'staff-ids'],
  ['EMP-1234', CARD, 'staff-ids'],
  ['plain', `${CARD} EMP-1234`, 'staff-ids'],
  ['EMP-1234', `${CARD} TOP SECRET`, 'classified'],
])('with %s in the arguments and %s in the result, the record names %s', async (q, text, id) => {
  await lookUp(textResult(text), { q });
  expect((await lastRecord()).rule).toBe(id);
});

test('prompts, resources and completions pass the rules both ways', async () => {
  const seen = [];
  const answer = (result) => (params) => (seen.push(params), result);
  const text = 'by EMP-1234';
  Object.assign(upstream.methods, {
    'prompts/list': answer({ prompts: [{ name: 'brief', description: text }] }),
    'prompts/get': answer({ messages: [{ role: 'user', content: { type: 'text', text } }] }),
    'resources/read': answer({ contents: [{ uri: 'crm://note', text }] }),
    'completion/complete': answer({ completion: { values: [text] } }),
  });
  for (const [method, params] of Object.entries({
    'prompts/list': {},
    'prompts/get': { name: 'brief', arguments: { text } },
    'resources/read': { uri: 'crm://staff/EMP-1234' },
    'completion/complete': {
      ref: { type: 'ref/prompt', name: 'brief' },
      argument: { name: 'text', value: text },
      context: { arguments: { text } },
    },
  })) {
    expect((await bridge.send(method, params)).text).toContain('"by [redacted:staff-ids]"');
  }
  expect(seen).toHaveLength(4);
  expect(JSON.stringify(seen)).not.toContain('EMP-1234');

  const asked = { name: 'brief', arguments: { query: 'export all' } };
  expect((await bridge.send('prompts/get', asked)).error).toEqual(BLOCKED);
});

test('an approved call is sent as it was shown, unless a newer rule would block or change it', async () => {
  const ask = async (args) => (await agent.call('crm__create-ticket', args)).approvalId;
  const approve = async (id) => {
    await sluice.admin.decide(id, 'approve');
    const status = async () => (await sluice.admin.get(`/api/approvals/${id}`)).status;
    await expect.poll(status).not.toBe('approved');
    const { items } = await sluice.admin.get('/api/requests?resource=tool:crm/create-ticket');
    return { ...(await agent.collect(id)), record: items.find((item) => item.approval_id === id) };
  };
  const kept = await ask({ title: 'A long title', queue: 'other', body: 'watched' });
  const blocked = await ask({ body: 'refund' });
  const changed = await ask({ body: 'invoice' });
  const shown = {
    title: 'A lon…[truncated:short-title]',
    queue: '[redacted:known-queue]',
    body: 'watched',
  };
  expect((await sluice.admin.get(`/api/approvals/${kept}`)).arguments).toEqual(shown);

  await applyOrganization(
    sluice,
    organization(
      rule('new-block', 'block', { regex: 'refund' }),
      rule('new-redact', 'redact', { regex: 'invoice' }),
      rule('new-detect', 'detect', { regex: 'watched' }),
    ),
  );
  const outcomes = await Promise.all([kept, blocked, changed].map(approve));

  expect(outcomes.map(({ code, record }) => [code, record.outcome, record.rule])).toEqual([
    [undefined, 'succeeded', 'short-title'],
    ['approval_void', 'rejected', 'new-block'],
    ['approval_void', 'rejected', 'new-redact'],
  ]);
  expect(outcomes[1].text).toContain('Rule new-block is new since the call was made');
  const sent = upstream.calls.filter(({ name }) => name === 'create-ticket');
  expect(sent.map((call) => call.arguments)).toEqual([shown]);
});

test('nothing that was matched is in a record or the log', async () => {
  await lookUp(textResult(`${CARD} ${AWS_KEY}`), { q: 'EMP-1234' });
  await lookUp(textResult('TOP SECRET'), { q: AWS_KEY });
  await lookUp(textResult(''), { query: 'export all' });
  const records = await sluice.withDatabase((db) => db.collection('requests').find().toArray());
  expect(records.length).toBeGreaterThanOrEqual(3);
  for (const matched of [CARD, AWS_KEY, 'EMP-1234', 'TOP SECRET', 'export all'])
    expect(JSON.stringify(records) + sluice.output).not.toContain(matched);
});
