import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { doorUrl, wireClient, wireRequest } from '../support/agent.ts';
import { never, setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { actionTool, readTool, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile();

const methodsSent = ({ requests }) =>
  requests.flatMap(({ body }) => (body ? JSON.parse(body).method : []));

describe.each(['legacy', 'sse'])('sessions with a %s server', (kind) => {
  const count = readTool('count', {
    run: (_, { session }) => textResult(String((session.count = (session.count ?? 0) + 1))),
  });

  test('keep the state of one agent from another, and end with their agent or connector', async () => {
    await using scene = await setScene(sluice, { kind, tools: [count] });
    const { key } = await sluice.admin.addAgent([`connector:${scene.name}`]);
    const other = wireClient(sluice, key, { bridge: scene.name });
    const counts = [];
    for (const client of [scene.client, scene.client, other, scene.client])
      counts.push(textOf(await client.call('count')));
    expect(counts).toEqual(['1', '2', '1', '3']);

    const [mine, , theirs] = scene.upstream.calls.map(({ session }) => session);
    const isOpen = ({ id, stream }) => (stream ? !stream.closed : scene.upstream.sessions.has(id));
    await sluice.admin.delete(`/api/agents/${scene.agent.name}`);
    await expect.poll(() => [mine, theirs].map(isOpen)).toEqual([false, true]);
    await sluice.admin.patch(scene.path, { enabled: false });
    await expect.poll(() => isOpen(theirs)).toBe(false);
  });

  test('open once for many calls, and once again after the server forgets them', async () => {
    await using scene = await setScene(sluice, { kind, tools: [count] });
    const countThrice = async () =>
      new Set((await Promise.all([1, 2, 3].map(() => scene.client.call('count')))).map(textOf));
    expect(await countThrice()).toEqual(new Set('123'));
    scene.upstream.sessions.clear();
    expect(await countThrice()).toEqual(new Set('123'));
    expect(scene.upstream.calls).toHaveLength(6);
  });
});

test.each([
  [400, 'Bad Request: No valid session ID provided', -32000],
  [400, 'Bad Request: Server not initialized', -32000],
  [400, 'Unknown session', -32603],
  [403, 'session user mismatch', -32000],
  [404, 'Session not found', -32001],
  [404, 'Not Found: Invalid or expired session ID', -32600],
])('HTTP %i "%s" opens a new session, and the call goes through', async (status, message, code) => {
  await using scene = await setScene(sluice, { kind: 'legacy' });
  await scene.client.call('look');
  const forgotten = scene.upstream.calls[0].session.id;
  scene.upstream.intercept = ({ headers }, response, rpc) =>
    headers['mcp-session-id'] === forgotten &&
    response
      .writeHead(status)
      .end(JSON.stringify({ jsonrpc: '2.0', id: rpc?.id, error: { code, message } }));

  expect(textOf(await scene.client.call('look'))).toBe('{}');
  expect(scene.upstream.calls).toHaveLength(2);
});

test('a call is not sent again for an error that may be its own, whatever that says', async () => {
  await using scene = await setScene(sluice, { kind: 'legacy', methods: { ping: () => ({}) } });
  const { upstream, client } = scene;
  await client.call('look');
  let refusals = 0;
  const refuse = (status, code, message, isMeant) => (request, response, rpc) => {
    if (!isMeant(rpc, request)) return false;
    if (rpc.method === 'tools/call') refusals++;
    const error = { jsonrpc: '2.0', id: rpc.id, error: { code, message } };
    return response.writeHead(status).end(JSON.stringify(error));
  };
  const message = 'Invalid session id: no such checkout';
  for (const [status, code] of [
    [400, -32000],
    [404, -32602],
    [500, -32603],
  ]) {
    upstream.intercept = refuse(status, code, message, (rpc) => rpc?.method === 'tools/call');
    expect((await client.call('look')).error).toEqual({ code, message });
  }
  // A session that fails everything alike is replaced, but only for the next call.
  const { id } = upstream.calls[0].session;
  const isInSession = (_, { headers }) => headers['mcp-session-id'] === id;
  upstream.intercept = refuse(500, -32603, 'Oops', isInSession);
  expect((await client.call('look')).error.message).toBe('Oops');
  expect(textOf(await client.call('look'))).toBe('{}');
  expect(refusals).toBe(4);
});

test.each(['modern', 'legacy'])(
  'a large error of a %s server passes through at any status, and its call is sent once',
  async (kind) => {
    await using scene = await setScene(sluice, { kind });
    const error = { code: -32000, message: 'No such session', data: 'x'.repeat(300_000) };
    for (const status of [200, 400, 404, 500]) {
      let sent = 0;
      scene.upstream.intercept = (_, response, rpc) =>
        rpc?.method === 'tools/call' &&
        ++sent &&
        response.writeHead(status).end(JSON.stringify({ jsonrpc: '2.0', id: rpc.id, error }));
      const { code, message, data } = (await scene.client.call('look')).error;
      expect([status, sent, code, message]).toEqual([status, 1, error.code, error.message]);
      expect(data === error.data).toBe(true);
    }
  },
);

test('a call works after the server closed its idle connection', async () => {
  await using scene = await setScene(sluice);
  await scene.client.call('look');
  scene.upstream.server.closeIdleConnections();
  await scene.records();
  expect(textOf(await scene.client.call('look'))).toBe('{}');
});

describe.concurrent('time-outs', () => {
  async function reportingScene(reports) {
    const run = async (_, { progress, response }) => {
      for (let sent = 0; sent < reports && !response.closed; sent++) {
        progress({ progress: sent });
        await sleep(50);
      }
      return textResult('done');
    };
    const scene = await setScene(sluice, { tools: [readTool('work', { run })] });
    await sluice.admin.patch(scene.path, { timeout_s: reports === Infinity ? 0.2 : 2 });
    return scene;
  }
  const work = { name: 'work', _meta: { progressToken: 'p' } };

  test('a silent read times out, and the server is told to stop', async ({ expect }) => {
    await using scene = await setScene(sluice, {
      kind: 'legacy',
      tools: [readTool('look', { run: never })],
    });
    await sluice.admin.patch(scene.path, { timeout_s: 2 });
    expect((await scene.client.call('look')).code).toBe('upstream_timeout');
    await expect.poll(() => methodsSent(scene.upstream)).toContain('notifications/cancelled');
  });

  test('a call that reports progress outlives its time-out', async ({ expect }) => {
    await using scene = await reportingScene(50);
    expect(textOf(await scene.client.send('tools/call', work))).toBe('done');
  });

  test('a call that reports progress for ever is ended', async ({ expect }) => {
    await using scene = await reportingScene(Infinity);
    expect((await scene.client.send('tools/call', work)).code).toBe('upstream_timeout');
  });
});

describe('cancellation', () => {
  test.each(UPSTREAM_KINDS)("a modern agent's hang-up reaches a %s server", async (kind) => {
    await using scene = await setScene(sluice, { kind, tools: [readTool('look', { run: never })] });
    let reply;
    scene.upstream.intercept = (_, response, rpc) => {
      if (rpc?.method === 'tools/call') reply = response;
    };
    const hangUp = new AbortController();
    scene.client.call('look', {}, hangUp).catch(() => {});
    await expect.poll(() => scene.upstream.calls).toHaveLength(1);
    hangUp.abort();

    const wasTold = () =>
      kind === 'modern'
        ? reply.closed
        : methodsSent(scene.upstream).includes('notifications/cancelled');
    await expect.poll(wasTold).toBe(true);
    await expect.poll(scene.records).toMatchObject([{ error_code: 'cancelled' }]);
  });

  test("a legacy agent's hang-up cancels nothing", async () => {
    const release = Promise.withResolvers();
    await using scene = await setScene(sluice, {
      era: 'legacy',
      tools: [actionTool('send', { run: () => release.promise })],
      connector: { tools: [waived('send')] },
    });
    const hangUp = new AbortController();
    const calling = scene.client.call('send', {}, hangUp).catch(() => {});
    await expect.poll(() => scene.upstream.calls).toHaveLength(1);
    hangUp.abort();
    await calling;
    expect(await scene.records()).toMatchObject([{ outcome: 'pending' }]);
    release.resolve(textResult('sent'));
    await expect.poll(scene.records).toMatchObject([{ outcome: 'succeeded' }]);
  });

  test("a legacy agent's notification cancels only its own session's call", async () => {
    await using scene = await setScene(sluice, { tools: [readTool('look', { run: never })] });
    const post = (session, ...message) => {
      const { headers, body } = wireRequest(scene.agent.key, 'legacy', ...message);
      return fetch(doorUrl(sluice, scene.name), {
        method: 'POST',
        headers: { ...headers, ...(session && { 'mcp-session-id': session }) },
        body,
      });
    };
    const open = async () => (await post(null, 0, 'initialize')).headers.get('mcp-session-id');
    const sessions = [await open(), await open()];
    const calls = sessions.map((session) => post(session, 1, 'tools/call', { name: 'look' }));
    await expect.poll(() => scene.upstream.calls).toHaveLength(2);

    for (const [index, session] of sessions.entries()) {
      await post(session, undefined, 'notifications/cancelled', { requestId: 1 });
      await calls[index];
      expect(await scene.records()).toHaveLength(index + 1);
    }
  });
});

test('Mcp-Name and Mcp-Param headers are built from the call, not copied from it', async () => {
  const region = { type: 'string', 'x-mcp-header': 'Region' };
  await using scene = await setScene(sluice, {
    tools: [readTool('größe', { inputSchema: { type: 'object', properties: { region } } })],
  });
  const [name] = await scene.mcp.toolNames();
  await wireClient(sluice, scene.agent.key, { era: 'legacy' }).call(
    name,
    { region: 'eu\r\nx-injected: 1' },
    { headers: { 'mcp-param-region': 'us' } },
  );
  const wrapped = (text) => `=?base64?${Buffer.from(text).toString('base64')}?=`;
  expect(scene.upstream.calls[0].headers).toMatchObject({
    'mcp-name': wrapped('größe'),
    'mcp-param-region': wrapped('eu\r\nx-injected: 1'),
  });
});

test('structured content that is no object is made fit for a legacy agent alone', async () => {
  const run = () => ({ content: [], structuredContent: [1] });
  await using scene = await setScene(sluice, {
    tools: [readTool('look', { outputSchema: { type: 'array' }, run })],
  });
  const legacy = wireClient(sluice, scene.agent.key, { era: 'legacy', bridge: scene.name });
  expect((await scene.client.call('look')).result.structuredContent).toEqual([1]);
  expect((await legacy.call('look')).result.structuredContent).toEqual({ result: [1] });
  expect((await legacy.send('tools/list')).result.tools[0]).not.toHaveProperty('outputSchema');
});
