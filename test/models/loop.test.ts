import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { wireClient } from '../support/agent.ts';
import { applyConfig, saveFile } from '../support/config.ts';
import { addPerson } from '../support/people.ts';
import { sluiceForFile } from '../support/scene.ts';
import { allDocuments, searchable } from '../support/traces.ts';
import { textResult } from '../support/upstream.ts';
import { eventText } from './provider.ts';
import { failureOf, PRICES, PROVIDER_KEY, QUESTION, setModelScene, WAYS } from './scene.ts';

const rules = [{ id: 'no-export', action: 'block', match: { regex: 'export all' } }];
const sluice = await sluiceForFile({ env: { SLUICE_CONFIG: saveFile({ rules }) } });
const { admin } = sluice;

const [CHAT, CHAT_STREAMED, RESPONSES, RESPONSES_STREAMED] = WAYS;
const BIG = '9007199254740993';
const priced = { micros_per_million_tokens: PRICES };
const capOf = (micros) => ({ spend_cap: { micros, per: 'month' } });

describe.each(WAYS)('$name', (way) => {
  test('tools run side by side inside the call, and the caller gets a finished answer', async () => {
    const both = Promise.withResolvers();
    let arrived = 0;
    const look = async (args) => {
      if (++arrived === 2) both.resolve();
      await both.promise;
      return textResult(JSON.stringify(args));
    };
    await using scene = await setModelScene(sluice, way, { look, model: priced });
    const name = scene.names.look;
    scene.script(
      {
        text: 'Let me see.',
        calls: [
          [name, `{"id":${BIG}}`],
          [name, ''],
        ],
      },
      { text: 'It is on its way.' },
    );

    const answer = await scene.run({ tool_choice: 'required' });
    expect(answer.text).toBe(`${way.streams ? 'Let me see.\n\n' : ''}It is on its way.`);
    expect(answer).toMatchObject({
      calls: [],
      tokens: [200, 20, 220],
      reply: { model: scene.model },
    });
    expect(answer.governed).toMatchObject({
      status: 'completed',
      calls: [0, 1].map(() => ({ name, outcome: 'succeeded', round: 1 })),
    });
    expect(scene.provider.heard()).toEqual([
      'user Help me.',
      'assistant Let me see.',
      `call c1x0 ${name} {"id":${BIG}}`,
      `call c1x1 ${name} {}`,
      `result c1x0 {"id":${BIG}}`,
      'result c1x1 {}',
    ]);
    const [first, second] = scene.provider.requests;
    expect([first.body.tool_choice, second.body.tool_choice]).toEqual(['required', 'auto']);
    expect(first.body).toMatchObject({ model: 'real-name', tools: { length: 3 } });
    expect(first.headers.authorization).toBe(`Bearer ${PROVIDER_KEY}`);
    expect(first.raw).not.toContain('governed_tools');

    const { items } = await admin.get(`/api/requests?run_id=${answer.governed.run_id}`);
    const tool = `tool:${scene.connector}/look`;
    expect(
      items.toReversed().map((one) => [one.door, one.round, one.resource, one.cost_micros]),
    ).toEqual([
      ['model', 1, `model:${scene.model}`, 120],
      ['model', 1, tool, null],
      ['model', 1, tool, null],
      ['model', 2, `model:${scene.model}`, 120],
    ]);
    expect(await scene.spent()).toBe(240);
  });

  test('a tool runs only if it is attached, opted in, declared and granted', async () => {
    await using scene = await setModelScene(sluice, way);
    const { look, manual } = scene.names;
    const [one, other] = ['look', 'manual'].map((name) => [`tool:${scene.connector}/${name}`]);
    const handedBack = async (name, governed_tools) => {
      scene.script({ calls: [[name, { a: 1 }]] });
      const answer = await scene.ask({ governed_tools });
      expect(answer.calls).toMatchObject([
        { id: `c${scene.provider.requests.length}x0`, name, arguments: '{"a":1}' },
      ]);
      return answer.governed;
    };
    expect(await handedBack(look)).toBeUndefined();
    expect(scene.provider.requests[0].body.tools).toBeUndefined();
    await handedBack(look, { attach: one });
    await handedBack(look, { attach: other, auto_execute: one });
    await handedBack(manual, { attach: other, auto_execute: other });

    await admin.patch(`/api/agents/${scene.agent.name}`, { policy: [`model:${scene.model}`] });
    const asked = [...one, 'tool:no/such'];
    expect(await handedBack(look, { auto_execute: asked })).toMatchObject({ unavailable: asked });
    expect(scene.provider.requests.at(-1).body.tools).toBeUndefined();
    expect(scene.ran()).toEqual([]);
  });

  test("after a mixed round, the client's next request brings the model every result", async () => {
    await using scene = await setModelScene(sluice, way);
    const { look } = scene.names;
    scene.script(
      { calls: [[look, { n: 1 }]] },
      { text: 'More.', calls: [['mine'], [look, { n: 2 }]] },
      { text: 'Done.' },
    );
    const tools = [way.tool('mine')];
    const first = await scene.run({ tools });
    expect(first.calls.map(({ name }) => name)).toEqual(['mine']);

    const history = [QUESTION, ...first.items, way.result(first.calls[0].id, 'my result')];
    const whole = [
      'user Help me.',
      `call c1x0 ${look} {"n":1}`,
      'result c1x0 {"n":1}',
      'assistant More.',
      'call c2x0 mine {}',
      `call c2x1 ${look} {"n":2}`,
      'result c2x1 {"n":2}',
      'result c2x0 my result',
    ];
    const second = await scene.run({ tools, [way.field]: history });
    expect(scene.provider.heard()).toEqual(whole);
    await scene.ask({ [way.field]: [...history, ...second.items, QUESTION] });
    expect(scene.provider.heard()).toEqual([...whole, 'assistant Done.', 'user Help me.']);
    expect(scene.ran()).toEqual(['look', 'look']);

    const { key } = await admin.addAgent([`model:${scene.model}`]);
    expect(await failureOf(scene.ask({ [way.field]: history }, { key }))).toMatchObject({
      status: 404,
    });
  });

  test('what is blocked or not JSON goes back to the model, and half a call is not made', async () => {
    await using scene = await setModelScene(sluice, way);
    const { look } = scene.names;
    scene.script(
      {
        calls: [
          [look, { q: 'export all' }],
          [look, '{"q": '],
          [look, '[1]'],
        ],
      },
      { text: 'Sorry', calls: [[look, {}]], cut: true },
    );
    const { governed, calls } = await scene.run();
    expect(scene.provider.heard().slice(-3)).toEqual([
      'result c1x0 Tool invocation blocked by policy',
      expect.stringMatching(/^result c1x1 .* not a valid JSON object/),
      expect.stringMatching(/^result c1x2 .* not a valid JSON object/),
    ]);
    expect(governed.calls.map((call) => call.error_code)).toEqual([
      'rule_blocked',
      'invalid_arguments',
      'invalid_arguments',
    ]);
    expect([calls, scene.ran()]).toEqual([[], []]);
  });

  test('rounds are bounded, and the calls of the last come back unmade', async () => {
    await using scene = await setModelScene(sluice, way);
    scene.script({ calls: [[scene.names.look]] });
    const limit = way === CHAT ? undefined : 2;
    const answer = await scene.run({ governed_tools: { max_rounds: limit } });
    expect(answer).toMatchObject({ governed: { status: 'max_rounds' }, calls: { length: 1 } });
    expect([scene.provider.requests.length, scene.ran().length]).toEqual(limit ? [2, 1] : [8, 7]);
  });

  test('an action pauses the run, and resume finishes it once, for its own agent', async () => {
    await using scene = await setModelScene(sluice, way);
    const { look, send } = scene.names;
    scene.script({ calls: [[look], [send, { to: 'someone-private' }]] }, { text: 'Sent.' });
    const paused = await scene.run();
    const { run_id: runId, calls } = paused.governed;
    expect(paused).toMatchObject({ calls: [], governed: { status: 'approval_pending' } });
    expect(paused.text).toContain(send);
    expect((await scene.resume(runId)).governed).toEqual(paused.governed);

    const { key } = await admin.addAgent([`model:${scene.model}`, `connector:${scene.connector}`]);
    const refusals = await Promise.all(
      [runId, 'nothing'].map((id) => failureOf(scene.resume(id, { key }))),
    );
    expect(refusals[0]).toMatchObject({ status: 404, error: refusals[1].error });

    await admin.patch(`/api/agents/${scene.agent.name}`, { approval_wait_s: 60 });
    await admin.decide(calls[1].approval_id, 'approve');
    for (let time = 0; time < 2; time++) {
      expect(await scene.resume(runId)).toMatchObject({
        text: 'Sent.',
        tokens: [200, 20, 220],
        governed: { status: 'completed', run_id: runId, calls: [{}, { outcome: 'succeeded' }] },
      });
    }
    expect(scene.provider.heard().slice(-2)).toEqual(['result c1x0 {}', 'result c1x1 sent']);
    expect([scene.ran(), scene.provider.requests.length]).toEqual([['look', 'send'], 2]);
  });

  test("unknown fields and long numbers pass both ways, and the provider's key does not", async () => {
    await using scene = await setModelScene(sluice, way);
    const extra = { x_vendor: { id: JSON.rawJSON(BIG), key: PROVIDER_KEY } };
    scene.script({ text: `My key is ${PROVIDER_KEY}, so there.`, extra });
    const { text } = await scene.post({ x_mine: JSON.rawJSON(BIG) });
    expect(scene.provider.requests[0].raw).toContain(`"x_mine":${BIG}`);
    expect(text).toContain(`"x_vendor":{"id":${BIG},"key":"[secret]"}`);

    const answer = await scene.ask();
    expect(way.streams ? answer.streamed : answer.text).toMatch(
      /^My key is \[secret\], so there\.$/,
    );
    expect(text + JSON.stringify(answer)).not.toContain(PROVIDER_KEY.slice(0, 8));
  });

  test("a provider's error keeps its status and shape, and costs nothing", async () => {
    await using scene = await setModelScene(sluice, way, { model: priced, agent: capOf(1e6) });
    const error = {
      message: `Bad ${PROVIDER_KEY}`,
      type: 'requests',
      code: 'slow_down',
      param: null,
    };
    scene.script(
      { status: 429, body: { error }, headers: { 'retry-after': '7' } },
      { status: 503, body: `<html>${PROVIDER_KEY}</html>` },
      { status: 200, body: 'Hello' },
    );
    const limited = await failureOf(scene.ask());
    expect(limited).toMatchObject({ status: 429, error: { ...error, message: 'Bad [secret]' } });
    expect(limited.headers.get('retry-after')).toBe('7');
    const down = await failureOf(scene.ask());
    expect(down).toMatchObject({
      status: 503,
      type: 'server_error',
      message: expect.stringContaining('[secret]'),
    });
    expect(await scene.spent()).toBe(0);
    expect(await failureOf(scene.ask())).toMatchObject({ status: 502 });
    await scene.provider.stop();
    expect(await failureOf(scene.ask())).toMatchObject({
      status: 502,
      code: 'upstream_unavailable',
    });
    expect((await scene.records()).map(({ outcome }) => outcome)).toEqual(Array(4).fill('failed'));
  });

  test('a failure after a tool ran is not retried from the start, and can be resumed', async () => {
    await using scene = await setModelScene(sluice, way);
    scene.script({ calls: [[scene.names.look]] }, { status: 500, body: {} }, { text: 'Done.' });
    const { error } = await failureOf(scene.run({}, { retries: 2 }));
    expect(await scene.resume(error.run_id)).toMatchObject({ text: 'Done.' });
    expect([scene.ran(), scene.provider.requests.length]).toEqual([['look'], 3]);
  });

  test('under a cap, a round reserves its most and settles to what it used', async () => {
    const model = { ...priced, max_output_tokens: 500 };
    await using scene = await setModelScene(sluice, way, { model, agent: capOf(2_000) });
    scene.script(
      async () => {
        expect(await scene.spent()).toBe(scene.provider.requests[0].raw.length + 1_000);
        expect(await failureOf(scene.ask())).toMatchObject({
          status: 429,
          code: 'spend_cap_exceeded',
        });
        return { text: 'Done.' };
      },
      { text: 'Nothing is counted here.', usage: undefined },
    );
    await scene.ask();
    expect(scene.provider.requests[0].body[way.limit]).toBe(500);
    expect(await scene.spent()).toBe(120);

    expect(await failureOf(scene.ask({ [way.limit]: 2 ** 52 }))).toMatchObject({ status: 429 });
    expect(await failureOf(scene.ask({ [way.limit]: -1 }))).toMatchObject({ status: 400 });
    await scene.ask({ [way.limit]: 20 });
    const { tokens, cost_micros: cost } = (await scene.records()).at(-1);
    expect(tokens.estimated).toBe(true);
    expect(cost).toBeGreaterThan(0);
    expect(await scene.spent()).toBe(120 + cost);

    scene.script({ text: 'Thought over.', usage: { input: 100, output: 10, total: 150 } });
    await scene.ask({ [way.limit]: 50 });
    expect(await scene.spent()).toBe(120 + cost + 200);
  });

  test('a client that hangs up stops the loop before the next dispatch', async () => {
    const hangUp = new AbortController();
    await using scene = await setModelScene(sluice, way);
    scene.script({ calls: [[scene.names.look]] }, async (response) => {
      hangUp.abort();
      await new Promise((resolve) => response.on('close', resolve));
      return { calls: [[scene.names.look]] };
    });
    await failureOf(scene.run({}, { signal: hangUp.signal }));
    await expect.poll(async () => (await scene.records()).at(-1).error_code).toBe('cancelled');
    expect([scene.ran(), scene.provider.requests.length]).toEqual([['look'], 2]);
  });
});

describe.each(WAYS.filter(({ streams }) => streams))('$name', (way) => {
  test('text reaches the caller while the provider is still writing', async () => {
    await using scene = await setModelScene(sluice, way);
    const heard = Promise.withResolvers();
    scene.script({ text: 'One, two, three, four, five.', pause: () => heard.promise });
    const { streamed } = await scene.run({}, { onText: heard.resolve });
    expect(streamed).toBe('One, two, three, four, five.');
  });

  test('a stream that fails halfway is an error, is charged, and runs nothing', async () => {
    await using scene = await setModelScene(sluice, way, { model: priced });
    const calls = [[scene.names.look, { some: 'arguments' }]];
    scene.script(
      { calls, breaks: true },
      { calls, breaks: { error: { message: `No ${PROVIDER_KEY}` } } },
    );
    expect((await failureOf(scene.run())).message).toContain('before its answer was complete');
    expect((await failureOf(scene.run())).message).toContain('No [secret]');
    const failed = { outcome: 'failed', tokens: { estimated: true } };
    expect(await scene.records()).toMatchObject([failed, failed]);
    expect(await scene.spent()).toBeGreaterThan(0);
    expect(scene.ran()).toEqual([]);
  });

  test('a provider that cannot stream is streamed all the same', async () => {
    await using scene = await setModelScene(sluice, way);
    const calls = [[scene.names.look], ['mine', { a: 1 }]];
    scene.script({ text: 'Whole.', calls, cannotStream: true });
    expect(await scene.run()).toMatchObject({
      streamed: 'Whole.',
      calls: [{ name: 'mine', arguments: '{"a":1}' }],
    });
    expect(await scene.ask()).toMatchObject({ streamed: 'Whole.', calls: { length: 2 } });
  });
});

test('an action that needs no approval runs inside the call, and autoExecute waives none on /mcp', async () => {
  await using scene = await setModelScene(sluice, CHAT);
  const { send } = scene.names;
  expect((await wireClient(sluice, scene.agent.key).call(send)).code).toBe('approval_pending');
  await admin.patch(`/api/connectors/${scene.connector}/tools/send`, { approval: 'none' });
  scene.script({ calls: [[send, { n: 1 }]] }, { text: 'Sent.' });
  expect([(await scene.run()).text, scene.ran()]).toEqual(['Sent.', ['send']]);
});

test('hanging up on a reply that comes whole does not free its output from the cap', async () => {
  const hangUp = new AbortController();
  await using scene = await setModelScene(sluice, CHAT, { model: priced, agent: capOf(1e6) });
  scene.script(() => new Promise(() => hangUp.abort()));
  await failureOf(scene.ask({ max_tokens: 700 }, { signal: hangUp.signal }));
  await expect.poll(scene.records).toMatchObject([{ tokens: { output: 700, estimated: true } }]);
  expect(await scene.spent()).toBeGreaterThan(1_400);
});

test("rounds count against the agent's rate limit, and a run that meets it can be resumed", async () => {
  const limitOf = (calls) => ({ rate_limit: { calls, per_seconds: 600 } });
  await using scene = await setModelScene(sluice, CHAT, { agent: limitOf(2) });
  scene.script({ calls: [[scene.names.look]] }, { text: 'Done.' });
  const limited = await failureOf(scene.run({}, { retries: 2 }));
  expect(limited).toMatchObject({ status: 429, code: 'rate_limited' });
  expect(Number(limited.headers.get('retry-after'))).toBeGreaterThan(0);
  await admin.patch(`/api/agents/${scene.agent.name}`, limitOf(3));
  expect(await scene.resume(limited.error.run_id)).toMatchObject({ text: 'Done.' });
  expect([scene.ran(), scene.provider.requests.length]).toEqual([['look'], 2]);
});

test('a stream larger than its buffers arrives whole, and an escaped key is masked', async () => {
  await using scene = await setModelScene(sluice, CHAT_STREAMED);
  const content = 'é😀'.repeat(100_000);
  const event = (delta, finish_reason) => eventText({ choices: [{ delta, finish_reason }] });
  const escapedKey = event({ content: PROVIDER_KEY }).replace('sk-', '\\u0073k-');
  const body = event({ content }).repeat(2) + escapedKey + event({}, 'stop');
  scene.script({ status: 200, headers: { 'content-type': 'text/event-stream' }, body });
  const { text } = await scene.ask();
  expect(text === `${content}${content}[secret]`).toBe(true);
});

test('a chat stream has a usage chunk only if it asked for one, and is metered either way', async () => {
  await using scene = await setModelScene(sluice, CHAT_STREAMED, { model: priced });
  const { text } = await scene.post({});
  expect(text).not.toContain('usage');
  expect(text).toMatch(/"finish_reason":"stop".*\n\ndata: \[DONE\]\n\n$/);
  expect(await scene.spent()).toBe(120);
});

test('a decision within the wait needs no resume, and a denial reaches the model', async () => {
  await using scene = await setModelScene(sluice, CHAT_STREAMED, {
    agent: { approval_wait_s: 60 },
  });
  scene.script({ calls: [[scene.names.send]] }, { text: 'I may not.' });
  const answer = scene.run();
  const pending = async () => (await admin.get(`/api/approvals?agent=${scene.agent.name}`)).items;
  await expect.poll(pending).toHaveLength(1);
  await admin.decide((await pending())[0].id, 'deny');
  expect((await answer).governed).toMatchObject({
    status: 'completed',
    calls: [{ error_code: 'approval_denied' }],
  });
  expect(scene.provider.heard().at(-1)).toMatch(/denied/);
  expect(scene.ran()).toEqual([]);
});

test('previous_response_id continues with every result, and only for its own agent', async () => {
  await using scene = await setModelScene(sluice, RESPONSES);
  scene.script({ calls: [[scene.names.look], ['mine']] }, { text: 'Done.' });
  const first = await scene.run({ input: 'Help me.' });
  const input = [RESPONSES.result(first.calls[0].id, 'my result')];
  const second = await scene.ask({ previous_response_id: first.reply.id, input });
  const third = await scene.ask({
    previous_response_id: second.reply.id,
    input: 'Thanks.',
    store: false,
  });
  expect(scene.provider.heard()).toEqual([
    'user Help me.',
    `call c1x0 ${scene.names.look} {}`,
    'call c1x1 mine {}',
    'result c1x0 {}',
    'result c1x1 my result',
    'assistant Done.',
    'user Thanks.',
  ]);

  const { key } = await admin.addAgent([`model:${scene.model}`]);
  for (const [id, options] of [[second.reply.id, { key }], ['resp_provider_1'], [third.reply.id]])
    expect(await failureOf(scene.ask({ previous_response_id: id }, options))).toMatchObject({
      status: 404,
    });
  expect(scene.provider.requests).toHaveLength(3);

  // Turns too large to send are refused by their stored size, unread.
  const huge = { $set: { turnBytes: 2 ** 30, progress: 'unreadable' } };
  await sluice.withDatabase((database) =>
    database.collection('runs').updateOne({ _id: first.governed.run_id }, huge),
  );
  expect(await failureOf(scene.ask({ input }))).toMatchObject({ status: 413 });
});

test('reasoning goes back to the model with its call, and is not left stranded in the output', async () => {
  await using scene = await setModelScene(sluice, RESPONSES_STREAMED);
  scene.script({ reasons: true, calls: [[scene.names.look]] }, { reasons: true, text: 'Done.' });
  expect((await scene.run()).items.map(({ id }) => id)).toEqual(['rs_2', 'msg_2']);
  expect(scene.provider.requests[1].body.input.slice(1, 3)).toMatchObject([
    { id: 'rs_1' },
    { id: 'fc_c1x0' },
  ]);
});

test('an answer does not end until its round is recorded', async () => {
  await using scene = await setModelScene(sluice, CHAT_STREAMED);
  const validate = (validator) =>
    sluice.withDatabase((database) => database.command({ collMod: 'requests', validator }));
  await validate({ impossible: { $exists: true } });
  const replies = [await scene.post({}), await scene.post({})];
  await validate({});

  expect(replies[0].text).toMatch(/Done\.[^]*gateway_unavailable/);
  expect(replies[0].text).not.toMatch(/"stop"|\[DONE\]/);
  expect([replies[1].status, scene.provider.requests.length]).toEqual([503, 1]);
  await expect.poll(scene.records).toMatchObject([{ outcome: 'failed' }, { outcome: 'rejected' }]);
  await expect.poll(async () => (await scene.post({})).status).toBe(200);
});

test("an export leaves the console's models to it, and a file can take one over", async () => {
  await using scene = await setModelScene(sluice, CHAT, {
    model: { max_output_tokens: 9 },
    agent: { tool_search: true },
  });
  const path = `/api/models/${scene.model}`;
  const file = parse((await sluice.command(['config:export'])).stdout);
  expect(file.agents.find(({ name }) => name === scene.agent.name).toolSearch).toBe(true);
  const entry = file.models.find(({ id }) => id === scene.model);
  expect(entry).toMatchObject({ leftToConsole: expect.any(String), maxOutputTokens: 9 });

  delete entry.leftToConsole;
  await applyConfig(sluice, file);
  await expect.poll(async () => (await admin.get(path)).source).toBe('file');
  expect(
    (await admin.get('/api/models')).items.filter(({ source }) => source === 'file'),
  ).toHaveLength(1);
  expect((await admin.request('PATCH', path, { upstream_model: 'other' })).status).toBe(409);
  await scene.ask();
  expect(scene.provider.requests[0].headers.authorization).toBe(`Bearer ${PROVIDER_KEY}`);
});

test('a model that is not granted answers like one that does not exist', async () => {
  await using scene = await setModelScene(sluice, CHAT);
  expect((await scene.client.models.list()).data).toMatchObject([{ id: scene.model }]);
  expect(await scene.client.models.retrieve(scene.model)).toMatchObject({ object: 'model' });

  await admin.patch(`/api/agents/${scene.agent.name}`, { policy: [] });
  const [forbidden, unknown] = [await scene.post({}), await scene.post({ model: 'nothing' })];
  expect([forbidden.status, forbidden.text]).toEqual([404, unknown.text]);
  expect((await scene.client.models.list()).data).toEqual([]);
  expect(await scene.records()).toMatchObject([
    { outcome: 'rejected', reason: "The model is not in the agent's policy." },
    { outcome: 'rejected', error_code: 'model_not_found' },
  ]);
  expect((await scene.post({}, 'not-a-key')).status).toBe(401);

  await admin.patch(`/api/agents/${scene.agent.name}`, { policy: ['*'], ...capOf(1e6) });
  expect(await failureOf(scene.ask())).toMatchObject({ status: 403, code: 'price_unknown' });
  expect(
    await admin.get(`/api/access?agent=${scene.agent.name}&resource=model:${scene.model}`),
  ).toMatchObject({
    verdict: 'deny',
    conditions: [{ status: 'holds' }, { grants: ['*'] }, { condition: 'price', status: 'fails' }],
  });
  expect(scene.provider.requests).toEqual([]);
});

test('a request that cannot be served names its fault, and reaches no provider', async () => {
  await using scene = await setModelScene(sluice, CHAT);
  const governed_tools = { auto_execute: ['*'] };
  const faults = [
    [{ model: undefined }, 'model'],
    [{ messages: 'Hello' }, 'messages'],
    [{ stream: 'yes' }, 'stream'],
    [{ Model: 'dearer' }, 'Model'],
    [{ max_tokenſ: 1e6 }, 'max_tokenſ'],
    [{ models: ['dearer'] }, 'models'],
    [{ governed_tools: { autoExecute: [] } }, 'governed_tools'],
    [{ governed_tools: { attach: ['crm__look'] } }, 'governed_tools.attach.0'],
    [{ governed_tools: { max_rounds: 0 } }, 'governed_tools.max_rounds'],
    [{ governed_tools, n: 2 }, 'n'],
    [{ governed_tools, tools: [CHAT.tool(scene.names.look)] }, 'tools'],
    ['{"model": ', null],
    ['[]', null],
  ];
  for (const [body, param] of faults) {
    const { status, text } = await scene.post(body);
    expect([status, JSON.parse(text).error]).toMatchObject([
      400,
      { param, type: 'invalid_request_error' },
    ]);
  }
  for (const param of ['background', 'conversation']) {
    const refused = scene.client.responses.create({ model: scene.model, [param]: 'yes' });
    expect(await failureOf(refused)).toMatchObject({ status: 400, param });
  }
  expect(scene.provider.requests).toEqual([]);
});

test("a model's key stays through an edit, and does not follow to a new address", async () => {
  await using scene = await setModelScene(sluice, CHAT);
  const path = `/api/models/${scene.model}`;
  const sentKey = () => scene.provider.requests.at(-1).headers.authorization;
  await admin.patch(path, {
    base_url: ` ${scene.provider.url}/chat/completions/`,
    upstream_model: 'other',
  });
  await scene.ask();
  expect(sentKey()).toBe(`Bearer ${PROVIDER_KEY}`);

  const moved = { base_url: `${scene.provider.url}/elsewhere`, upstream_model: 'other' };
  expect((await admin.request('PATCH', path, moved)).body.detail).toContain('does not follow');
  expect(
    (await admin.request('POST', '/api/models/test', { ...moved, id: scene.model })).status,
  ).toBe(400);
  await admin.patch(path, { ...moved, api_key: null });
  await scene.ask();
  expect(sentKey()).toBeUndefined();
  await admin.patch(path, { api_key: 'Bearer another-key\n' });
  expect(await admin.post('/api/models/test', { ...moved, id: scene.model })).toMatchObject({
    ok: true,
  });
  expect(sentKey()).toBe('Bearer another-key');
  expect((await (await addPerson(sluice)).admin.get(path)).base_url).toBeNull();

  expect((await admin.request('DELETE', path)).status).toBe(409);
  await admin.delete(`/api/agents/${scene.agent.name}`);
  await admin.delete(path);
  expect((await admin.get(`/api/teams/${scene.agent.team}`)).allowance).toEqual([
    `connector:${scene.connector}`,
  ]);
});

test(
  'a run survives a crash, and two replicas that resume it at once run nothing twice',
  { timeout: 240_000 },
  async () => {
    await using scene = await setModelScene(sluice, CHAT);
    const { look, send } = scene.names;
    scene.script({ calls: [[send]] }, { calls: [[look]] }, { text: 'Done.' });
    await using replica = await sluice.replica({ role: 'api' });
    const { run_id: runId, calls } = (await scene.run({}, { at: replica })).governed;
    await replica.kill();
    await admin.patch(`/api/agents/${scene.agent.name}`, { approval_wait_s: 60 });
    await replica.start();

    const resumed = [sluice, replica, sluice, replica].map((at) => scene.resume(runId, { at }));
    await admin.decide(calls[0].approval_id, 'approve');
    expect((await Promise.all(resumed)).map(({ text }) => text)).toEqual(Array(4).fill('Done.'));
    expect([scene.ran(), scene.provider.requests.length]).toEqual([['send', 'look'], 3]);

    // This time the replica dies in the middle of a call.
    scene.script(
      { calls: [[look]] },
      { status: 500, body: {} },
      { calls: [[look]] },
      { text: 'Unsure.' },
    );
    const { error } = await failureOf(scene.run());
    scene.upstream.tools[0].run = () => replica.kill();
    await failureOf(scene.resume(error.run_id, { at: replica }));
    await sluice.withDatabase((database) =>
      database
        .collection('runs')
        .updateOne({ _id: error.run_id }, { $set: { 'lease.until': new Date(0) } }),
    );
    expect((await scene.resume(error.run_id)).governed.calls).toMatchObject([
      { outcome: 'succeeded' },
      { error_code: 'outcome_unknown' },
    ]);
    expect(scene.ran()).toHaveLength(4);
  },
);

test('stored runs are encrypted and expire, and the key is nowhere in the clear', async () => {
  await using scene = await setModelScene(sluice, CHAT);
  scene.script({ calls: [[scene.names.send, { to: 'someone-private' }]] });
  const { run_id: runId } = (await scene.run()).governed;

  const documents = await allDocuments(sluice);
  const stored = searchable(documents) + sluice.output;
  for (const secret of [PROVIDER_KEY, 'someone-private', QUESTION.content])
    expect(stored).not.toContain(secret);
  const parts = documents.payloads.filter(({ payload }) => payload.includes(runId));
  const { expiresAt } = documents.runs.find(({ _id }) => _id === runId);
  expect(parts.map((part) => part.expiresAt)).toEqual([expiresAt, expiresAt]);

  await sluice.withDatabase(async (database) => {
    for (const name of ['runs', 'payloads']) {
      const expiring = expect.objectContaining({ key: { expiresAt: 1 }, expireAfterSeconds: 0 });
      expect(await database.collection(name).indexes()).toContainEqual(expiring);
    }
    await database
      .collection('runs')
      .updateOne({ _id: runId }, { $set: { expiresAt: new Date() } });
  });
  expect(await failureOf(scene.resume(runId))).toMatchObject({ status: 404 });
});
