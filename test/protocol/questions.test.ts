import { afterAll, describe, expect, test } from 'vitest';
import { ERAS, officialClient, wireClient } from '../support/agent.ts';
import { applyConfig, declared } from '../support/config.ts';
import { never, setScene, sluiceForFile, textOf } from '../support/scene.ts';
import {
  actionTool,
  readTool,
  startUpstream,
  textResult,
  UPSTREAM_KINDS,
} from '../support/upstream.ts';
import { follow, legacySession, startCluster } from './cluster.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;
const { second, balancer, settled, stop } = await startCluster(sluice);
afterAll(stop);

const CAPABLE = { elicitation: { form: {}, url: {} }, sampling: {}, roots: {} };
const META = { 'io.modelcontextprotocol/clientCapabilities': CAPABLE };
const PAIRINGS = ERAS.flatMap((era) => UPSTREAM_KINDS.map((kind) => [era, kind]));

const form = (message) => ({
  method: 'elicitation/create',
  params: {
    message,
    requestedSchema: { type: 'object', properties: { name: { type: 'string' } } },
  },
});
const SAMPLING = {
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: { type: 'text', text: 'Hi' } }], maxTokens: 9 },
};
const accept = (name) => ({ action: 'accept', content: { name } });

/** Asks the question in its arguments, or for a name, and answers with what it was told. */
async function echoAnswer({ question = form('Name?') }, { ask, progress }) {
  const { answer } = await ask({ answer: question });
  progress({ progress: 0.5, total: 1 });
  return textResult(JSON.stringify(answer));
}
const tools = [readTool('look', { run: echoAnswer }), actionTool('send', { run: echoAnswer })];

async function sceneOf(options) {
  const scene = await setScene(sluice, { tools, ...options });
  await settled();
  return scene;
}

async function answeringClient({ agent, name }, era, asked = []) {
  const client = await officialClient(balancer, agent.key, {
    era,
    bridge: name,
    capabilities: CAPABLE,
  });
  const answers = {
    'elicitation/create': ({ mode }) => (mode === 'url' ? { action: 'accept' } : accept('Ada')),
    'sampling/createMessage': () => ({
      role: 'assistant',
      model: 'm',
      content: { type: 'text', text: 'Yo' },
    }),
    'roots/list': () => ({ roots: [{ uri: 'file:///project' }] }),
  };
  for (const [method, answer] of Object.entries(answers)) {
    client.setRequestHandler(method, ({ params }) => {
      asked.push({ method, params });
      return answer(params);
    });
  }
  return client;
}

/** A modern call on the wire, which can be continued at any replica with anything. */
async function beginCall(at, key, bridge, params = { name: 'look', arguments: {} }) {
  const send = (to, fields, options, as = key) =>
    wireClient(to, as, { bridge }).send(
      'tools/call',
      { ...params, _meta: META, ...fields },
      options,
    );
  const first = await send(at);
  const { requestState, inputRequests = {} } = first.result ?? {};
  const [asked] = Object.keys(inputRequests);
  const resume = (to, answer = accept('Ada'), { key: as, signal, ...fields } = {}) =>
    send(to, { requestState, inputResponses: { [asked]: answer }, ...fields }, { signal }, as);
  return { ...first, question: inputRequests[asked], resume };
}

describe.each(PAIRINGS)('between a %s agent and a %s server, behind a balancer', (era, kind) => {
  test('forms, URLs, sampling and roots are asked and answered within one call', async () => {
    const url = { mode: 'url', message: 'Pay', url: 'https://pay.example.com/1' };
    if (kind !== 'modern') url.elicitationId = 'e1';
    const run = async (_, { ask }) => {
      const first = await ask({
        who: form('Name?'),
        greeting: SAMPLING,
        where: { method: 'roots/list' },
      });
      const { paid } = await ask({ paid: { method: 'elicitation/create', params: url } });
      const { who, greeting, where } = first;
      return textResult(
        [who.content.name, greeting.content.text, where.roots[0].uri, paid.action].join(),
      );
    };
    await using scene = await sceneOf({
      kind,
      tools: [readTool('look', { run })],
      connector: { allows: ['sampling', 'roots'] },
    });
    const asked = [];
    await using client = await answeringClient(scene, era, asked);

    const { content } = await client.callTool({ name: 'look', arguments: {} });
    expect(content[0].text).toBe('Ada,Yo,file:///project,accept');
    expect(asked).toHaveLength(4);
    expect(asked).toContainEqual({ method: SAMPLING.method, params: SAMPLING.params });
    expect(await scene.records()).toMatchObject([{ outcome: 'succeeded' }]);
  });

  test('an approved call asks its waiting agent, and reports progress to it', async () => {
    await using scene = await sceneOf({ kind, agent: { approval_wait_s: 60 } });
    await using client = await answeringClient(scene, era);
    const reported = [];
    const gate = Promise.withResolvers();
    scene.upstream.tools = [
      actionTool('send', {
        run: (...given) => echoAnswer(...given).then((result) => gate.promise.then(() => result)),
      }),
    ];
    const held = client.callTool(
      { name: 'send', arguments: {} },
      { onprogress: (update) => reported.push(update) },
    );
    await expect.poll(scene.approvals).toHaveLength(1);
    await admin.decide((await scene.approvals())[0].id, 'approve');

    await expect.poll(() => reported).toContainEqual({ progress: 0.5, total: 1 });
    gate.resolve();
    expect(JSON.parse((await held).content[0].text)).toEqual(accept('Ada'));
    expect(await scene.approvals()).toMatchObject([{ status: 'executed' }]);
    expect(await scene.records()).toMatchObject([{ outcome: 'succeeded' }]);
  });
});

describe.each(['modern', 'legacy'])('with a %s server', (kind) => {
  test('sampling and roots reach no agent until the connector allows them', async () => {
    await using scene = await sceneOf({ kind });
    const call = (question) =>
      beginCall(sluice, scene.agent.key, scene.name, { name: 'look', arguments: { question } });
    for (const question of [SAMPLING, { method: 'roots/list' }])
      expect((await call(question)).error.code).toBe(kind === 'modern' ? -32021 : -32601);
    const { params, session } = scene.upstream.calls[0];
    const declaredToServer =
      session?.capabilities ?? params._meta['io.modelcontextprotocol/clientCapabilities'];
    expect(Object.keys(declaredToServer)).toEqual(['elicitation']);

    expect((await admin.patch(scene.path, { allows: ['sampling'] })).allows).toEqual(['sampling']);
    expect((await call(SAMPLING)).question).toEqual(SAMPLING);
    expect((await call({ method: 'roots/list' })).error).toBeDefined();
  });

  test("an approved call's question waits to be collected", async () => {
    await using scene = await sceneOf({ kind });
    const { approvalId } = await beginCall(second, scene.agent.key, scene.name, {
      name: 'send',
      arguments: {},
    });
    await admin.decide(approvalId, 'approve');
    const params = { name: 'sluice__wait_for_approval', arguments: { approval_id: approvalId } };
    let collected;
    const collect = async () =>
      (collected = await beginCall(second, scene.agent.key, undefined, params)).question;
    await expect.poll(collect).toEqual(form('Name?'));
    expect((await scene.mcp.collect(approvalId)).code).toBe('approval_pending');

    expect(JSON.parse(textOf(await collected.resume(sluice)))).toEqual(accept('Ada'));
    expect(await scene.statusOf(approvalId)).toBe('executed');
  });

  test('an answer goes nowhere once the tool is withdrawn', async () => {
    await using scene = await sceneOf({ kind });
    const call = await beginCall(sluice, scene.agent.key, scene.name);
    await scene.review('look', { state: 'disabled' });
    expect((await call.resume(sluice)).code).toBe('unknown_tool');
    expect(JSON.stringify(scene.upstream.requests)).not.toContain('Ada');
  });

  test("a person's time does not count against the server's time-out", async () => {
    await using scene = await sceneOf({
      kind,
      tools: [...tools, readTool('hang', { run: never })],
    });
    await beginCall(sluice, scene.agent.key, scene.name);
    await admin.patch(scene.path, { timeout_s: 1 });
    const call = await beginCall(sluice, scene.agent.key, scene.name);
    expect((await scene.client.call('hang')).code).toBe('upstream_timeout');
    expect(textOf(await call.resume(sluice))).toContain('Ada');
  });
});

describe('a request state', () => {
  test('works once, for its own agent, tool and arguments, through either replica', async () => {
    await using scene = await sceneOf();
    const stranger = await admin.addAgent([`connector:${scene.name}`]);
    const call = await beginCall(sluice, scene.agent.key, scene.name);
    expect(await scene.records()).toMatchObject([{ outcome: 'pending' }]);

    for (const change of [
      { key: stranger.key },
      { name: 'send' },
      { arguments: { more: 1 } },
      { requestState: `${call.result.requestState}x` },
      { requestState: '{}' },
    ])
      expect((await call.resume(sluice, accept('Eve'), change)).error.code).toBe(-32602);

    const replies = await Promise.all([second, sluice, second].map((at) => call.resume(at)));
    expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual([-32602, -32602]);
    expect(scene.upstream.calls).toHaveLength(2);
  });

  test('that comes back without its answer is asked again', async () => {
    await using scene = await sceneOf({ kind: 'legacy' });
    const call = await beginCall(sluice, scene.agent.key, scene.name);
    const { result } = await call.resume(second, undefined, { inputResponses: {} });
    expect(result.inputRequests).toEqual({ answer: form('Name?') });
    const { requestState } = result;
    expect(textOf(await call.resume(second, accept('Ada'), { requestState }))).toContain('Ada');
    expect(scene.upstream.calls).toHaveLength(1);
  });

  test('carries digits, progress and a large result back from the other replica', async () => {
    const padding = 'x'.repeat(5 * 1024 * 1024);
    const run = async (args, context) => ({ ...(await echoAnswer(args, context)), padding });
    await using scene = await sceneOf({ tools: [readTool('look', { run })] });
    const _meta = { ...META, progressToken: 'first' };
    const first = await scene.client.send('tools/call', { name: 'look', arguments: {}, _meta });
    const reply = await wireClient(second, scene.agent.key, { bridge: scene.name }).send(
      'tools/call',
      {
        name: 'look',
        requestState: first.result.requestState,
        arguments: {},
        inputResponses: { answer: accept(JSON.rawJSON('9007199254740993')) },
        _meta: { ...META, progressToken: 'second' },
      },
    );
    expect(textOf(reply)).toContain('9007199254740993');
    expect(reply.result.padding).toHaveLength(padding.length);
    expect(reply.notifications).toMatchObject([{ params: { progressToken: 'second' } }]);
  });

  test('is needed for no more rounds than a server should take', async () => {
    const run = (_, { ask, params }) => ask({ [params.requestState?.length ?? 0]: form('More?') });
    await using scene = await sceneOf({ tools: [readTool('look', { run })] });
    const session = await legacySession(sluice, scene.agent.key, {
      bridge: scene.name,
      capabilities: CAPABLE,
    });
    using call = follow(await session.request(sluice, 'tools/call', { name: 'look' }));
    for (let round = 0; round < 32; round++) {
      await expect.poll(() => call.messages, { interval: 1 }).toHaveLength(round + 1);
      await session.post(sluice, { id: call.messages[round].id, result: accept('Ada') });
    }
    await expect.poll(() => call.messages[32]?.error.data.code).toBe('upstream_unavailable');
  });
});

describe('a cancellation reaches the replica that holds the call', () => {
  const askThenHang = [
    readTool('look', { run: (_, { ask }) => ask({ answer: form('?') }).then(never) }),
  ];

  test('from a modern agent that hangs up on a continuation', async () => {
    await using scene = await sceneOf({ tools: askThenHang });
    const call = await beginCall(sluice, scene.agent.key, scene.name);
    const hangUp = new AbortController();
    call.resume(second, accept('Ada'), { signal: hangUp.signal }).catch(() => {});
    await expect.poll(() => scene.upstream.calls).toHaveLength(2);
    hangUp.abort();
    await expect.poll(scene.records).toMatchObject([{ error_code: 'cancelled' }]);
  });

  test('from a legacy agent, whose open question is withdrawn', async () => {
    await using scene = await sceneOf({ kind: 'legacy', tools: askThenHang });
    const options = { bridge: scene.name, capabilities: CAPABLE };
    const [session, other] = await Promise.all(
      [1, 2].map(() => legacySession(sluice, scene.agent.key, options)),
    );
    using call = follow(await session.request(sluice, 'tools/call', { name: 'look' }));
    await expect.poll(call.methods).toEqual(['elicitation/create']);
    await other.post(sluice, { id: call.messages[0].id, result: accept('Eve') });
    await session.post(second, { method: 'notifications/cancelled', params: { requestId: 2 } });

    await expect.poll(scene.records).toMatchObject([{ error_code: 'cancelled' }]);
    await expect.poll(call.methods).toContain('notifications/cancelled');
    expect(JSON.stringify(scene.upstream.requests)).not.toContain('Eve');
  });
});

test("a legacy server may ask on its session's own stream, whichever replica holds that", async () => {
  await using scene = await sceneOf({ kind: 'legacy', streams: true });
  scene.upstream.tools = [
    readTool('look', {
      run(args, context) {
        const [{ response }] = scene.upstream.listening;
        context.session.stream = response;
        return echoAnswer(args, context).finally(() => delete context.session.stream);
      },
    }),
  ];
  for (const at of [sluice, second]) {
    const call = await beginCall(at, scene.agent.key, scene.name);
    expect(textOf(await call.resume(at))).toContain('Ada');
  }
  expect(scene.upstream.listening.size).toBe(1);
});

test('roots that a server asked for between calls are given before the next, if that is still allowed', async () => {
  await using scene = await sceneOf({
    kind: 'sse',
    tools: [readTool('look')],
    connector: { allows: ['roots'] },
  });
  const { upstream, agent, name } = scene;
  const roots = { roots: [{ uri: 'file:///project' }] };
  const write = (id, method) =>
    upstream.calls[0].session.stream.write(`data: ${JSON.stringify({ id, method })}\n\n`);
  const answerTo = (id) => upstream.requests.find(({ body }) => body.includes(`"${id}"`))?.body;

  // The call that it comes in is over before the agent has answered.
  const release = Promise.withResolvers();
  upstream.tools = [
    readTool('look', { run: () => (write('early', 'roots/list'), release.promise) }),
  ];
  expect((await beginCall(sluice, agent.key, name)).question.method).toBe('roots/list');
  upstream.tools = [readTool('look')];
  release.resolve(textResult('done'));
  await expect.poll(scene.records).toMatchObject([{ outcome: 'succeeded' }]);
  expect(textOf(await (await beginCall(sluice, agent.key, name)).resume(sluice, roots))).toBe('{}');
  expect(answerTo('early')).toContain('file:///project');

  write('late', 'roots/list');
  write('behind', 'ping');
  await expect.poll(() => answerTo('behind')).toBeDefined();
  const call = await beginCall(sluice, agent.key, name);
  await scene.review('look', { state: 'disabled' });
  expect((await call.resume(sluice, roots)).code).toBe('unknown_tool');
  expect(upstream.calls).toHaveLength(2);
  expect((await scene.records()).at(-1).outcome).toBe('rejected');
});

test('a server cannot keep a call alive with questions that nobody is asked', async () => {
  const run = async (_, { ask, response }) => {
    while (!response.closed) await ask({ answer: SAMPLING }).catch(() => {});
  };
  await using scene = await sceneOf({ kind: 'legacy', tools: [readTool('look', { run })] });
  await admin.patch(scene.path, { timeout_s: 0.1 });
  expect((await beginCall(sluice, scene.agent.key, scene.name)).code).toBe('upstream_timeout');
});

test.each(PAIRINGS)(
  'a %s agent hears of a missing resource of a %s server by its own code',
  async (era, kind) => {
    const codeIn = (revision) => (revision === 'modern' ? -32602 : -32002);
    const read = ({ uri }) =>
      Promise.reject({ code: codeIn(kind), message: 'Not found', data: { uri } });
    await using scene = await setScene(sluice, { era, kind, methods: { 'resources/read': read } });
    const { error } = await scene.client.send('resources/read', { uri: 'test://gone' });
    expect(error).toEqual({
      code: codeIn(era),
      message: 'Not found',
      data: { uri: 'test://gone' },
    });
  },
);

test('questions and logs are masked and ruled, answers are ruled, and a call is charged once', async () => {
  const token = 'a-token-that-must-stay-inside';
  const key = 'an-agent-key-of-a-sufficient-length';
  const run = (args, context) => {
    for (const data of [`${token} 4111-1111`, 'TOP SECRET'])
      context.notify('notifications/message', { level: 'error', data });
    const message = args.isSecret ? 'TOP SECRET' : `${token} 4111-1111`;
    if (args.isNamed) return context.ask({ '4111-1111': form('Name?') });
    return echoAnswer({ question: form(message) }, context);
  };
  const tool = readTool('look', { run });
  await using modern = await startUpstream({ tools: [tool] });
  await using legacy = await startUpstream({ kind: 'legacy', tools: [tool] });
  const servers = { modern, legacy };
  const rules = [
    { id: 'card', action: 'redact', match: { regex: '4111-1111' } },
    { id: 'classified', action: 'block', applies: 'results', match: { regex: 'TOP SECRET' } },
    { id: 'no-root', action: 'block', argument: 'name', match: { regex: '^root$' } },
  ];
  const connectors = Object.entries(servers).map(([id, { url }]) => ({
    id,
    url,
    allows: ['roots'],
    headers: { 'X-Token': { secret: 'env/TOKEN' } },
    rules: rules.map((rule) => ({ ...rule, id: `${id}-${rule.id}` })),
    tools: [declared(tool, { costPerCallMicros: 7 })],
  }));
  await applyConfig(
    sluice,
    {
      connectors,
      teams: [{ id: 'ruled', name: 'Ruled', allowance: ['connector:modern', 'connector:legacy'] }],
      agents: [{ name: 'ruled', team: 'ruled', key: { secret: 'env/KEY' }, policy: ['*'] }],
    },
    { TOKEN: token, KEY: key },
  );
  expect((await admin.get('/api/config/export')).yaml).toMatch(/allows:\s+(- |\[ ?)roots/);

  for (const [id, upstream] of Object.entries(servers)) {
    await admin.post(`/api/connectors/${id}/check`);
    const screened = `[secret] [redacted:${id}-card]`;
    const _meta = { ...META, 'io.modelcontextprotocol/logLevel': 'info' };
    const logged = await wireClient(sluice, key, { bridge: id }).send('tools/call', {
      name: 'look',
      arguments: {},
      _meta,
    });
    expect(logged.notifications.map(({ params }) => params)).toEqual([
      { level: 'error', data: screened },
    ]);

    const call = await beginCall(sluice, key, id);
    expect(call.question).toEqual(form(screened));
    expect(textOf(await call.resume(sluice, accept('4111-1111')))).toContain('[redacted:');
    const { items } = await admin.get(`/api/requests?resource=tool:${id}/look&outcome=succeeded`);
    expect(items).toMatchObject([{ cost_micros: 7, rule_action: 'redact' }]);

    for (const answer of [accept('root'), { ...accept('Ada'), Content: { name: 'root' } }])
      expect((await (await beginCall(sluice, key, id)).resume(sluice, answer)).code).toBe(
        'rule_blocked',
      );
    const secretive = await beginCall(sluice, key, id, {
      name: 'look',
      arguments: { isSecret: true },
    });
    expect(secretive.code).toBe('rule_blocked');
    const named = await beginCall(sluice, key, id, { name: 'look', arguments: { isNamed: true } });
    expect(Object.keys(named.result.inputRequests)).toEqual(['input-1']);
    const answers = upstream.requests.filter(({ body }) => body.includes('accept'));
    expect(JSON.stringify(answers.map(({ body }) => body))).not.toMatch(/4111|root\\"/);
  }
});

test('a continuation hears that the replica which held its call has died', async () => {
  await using scene = await sceneOf();
  const call = await beginCall(second, scene.agent.key, scene.name);
  await second.kill('SIGTERM');
  expect((await call.resume(sluice)).code).toBe('outcome_unknown');
  expect(await scene.records()).toMatchObject([{ outcome: 'failed', error_code: 'cancelled' }]);
});
