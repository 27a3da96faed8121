import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { describe, expect, test, vi } from 'vitest';
import { Breaker } from '../../core/upstream/breaker.ts';
import { doorUrl, wireClient, wireRequest } from '../support/agent.ts';
import { never, setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { actionTool, readTool, textResult } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

const EVENT_STREAM = { 'content-type': 'text/event-stream' };
const MIB = 1024 * 1024;

/** Sends a request, and reads nothing of the reply until it is told to. */
async function unreadCall({ agent, name }, params) {
  const { headers, body } = wireRequest(agent.key, 'modern', 1, 'tools/call', params);
  const request = httpRequest(doorUrl(sluice, name), { method: 'POST', headers, agent: false });
  const [response] = await once(request.end(body), 'response');
  return response.on('error', () => {});
}

describe.concurrent('a server that', () => {
  test('hangs on one tool has it refused at once, until it answers again', async ({ expect }) => {
    const hanging = readTool('look', { run: never });
    await using scene = await setScene(sluice, { tools: [hanging, readTool('other')] });
    await admin.patch(scene.path, { timeout_s: 1 });
    const codes = await Promise.all(
      [1, 2, 3, 4, 5].map(async () => (await scene.client.call('look')).code),
    );
    expect(new Set(codes)).toEqual(new Set(['upstream_timeout']));

    const { error } = await scene.client.call('look');
    expect(error.data).toMatchObject({
      code: 'upstream_unavailable',
      retry_after_s: expect.any(Number),
    });
    expect((await scene.records()).at(-1).outcome).toBe('rejected');
    const { key } = await admin.addAgent([`connector:${scene.name}`]);
    const bystander = await wireClient(sluice, key, { bridge: scene.name }).call('look');
    expect(bystander.code).toBe('upstream_timeout');
    await expect.poll(async () => textOf(await scene.client.call('other'))).toBe('{}');
    await expect.poll(async () => (await admin.get(scene.path)).error?.message).toContain('look');

    hanging.run = undefined;
    await expect
      .poll(async () => textOf(await scene.client.call('look')), { interval: 500 })
      .toBe('{}');
    expect(textOf(await scene.client.call('look'))).toBe('{}');
    await expect.poll(async () => (await admin.get(scene.path)).status).toBe('connected');
  });

  test.for(['ends', 'drops'])(
    '%s a numbered stream is asked for the rest, and gets the call once',
    async (how, { expect }) => {
      await using scene = await setScene(sluice, {
        kind: 'legacy',
        connector: { tools: [waived('send')] },
      });
      const resumedAt = [];
      const calls = [];
      scene.upstream.intercept = (request, response, message) => {
        const lastEventId = request.headers['last-event-id'];
        if (message?.method === 'tools/call') calls.push(message);
        else if (lastEventId) resumedAt.push(lastEventId);
        else return false;
        const answer = { jsonrpc: '2.0', id: calls[0].id, result: textResult('sent') };
        const data = resumedAt.length === 2 ? JSON.stringify(answer) : '';
        response.writeHead(200, EVENT_STREAM);
        response.write(`id: e${resumedAt.length}\nretry: 50\ndata: ${data}\n\n`, () => {
          if (!data) (how === 'ends' ? response : response.socket).end();
        });
        return true;
      };
      expect(textOf(await scene.client.call('send'))).toBe('sent');
      expect(resumedAt).toEqual(['e0', 'e1']);
      expect(calls).toHaveLength(1);
    },
  );

  test.for([
    ['legacy', EVENT_STREAM, 'id: 1\nretry: 50\ndata:\n\ndata: {"jsonrpc":"2.0","id":'],
    ['legacy', EVENT_STREAM, 'data: {"jsonrpc":"2.0","id":'],
    ['modern', EVENT_STREAM, 'id: 1\ndata:\n\ndata: {"jsonrpc":"2.0","id":'],
    ['modern', { 'content-type': 'application/json', 'content-length': 99 }, '{"jsonrpc":"2.0",'],
  ])(
    'cuts its reply off halfway leaves an action unknown (%s, %j, %j)',
    async ([kind, headers, half], { expect }) => {
      const run = (_, { response }) => {
        response.writeHead(200, headers).write(half, () => response.socket.end());
        return never();
      };
      await using scene = await setScene(sluice, {
        kind,
        tools: [actionTool('send', { run })],
        connector: { tools: [waived('send')] },
      });
      expect((await scene.client.call('send')).code).toBe('outcome_unknown');
      expect(scene.upstream.calls).toHaveLength(1);
    },
  );
});

test('an open breaker refuses only callers who timed out, and gives each a trial now and then', () => {
  using now = vi.spyOn(performance, 'now').mockReturnValue(0);
  const breaker = new Breaker();
  for (let count = 0; count < 5; count++) breaker.noteTimeOut('slow');
  const waits = () => ['slow', 'slow', 'other', 'other'].map((caller) => breaker.admit(caller));
  expect(waits()).toEqual([5_000, 5_000, 0, 0]);
  now.mockReturnValue(5_000);
  breaker.noteTimeOut('other');
  expect(waits()).toEqual([0, 5_000, 5_000, 5_000]);
});

test('a flood is not stored up for an agent that does not read, and holds up no other call', async () => {
  const total = 64 * MIB;
  const flooded = Promise.withResolvers();
  const run = async (_, { progress, response }) => {
    const message = 'x'.repeat(64 * 1024);
    for (let count = 0; count < total / message.length; count++) {
      progress({ progress: count, message });
      if (response.writableNeedDrain) await once(response, 'drain');
    }
    flooded.resolve();
    return textResult('done');
  };
  await using scene = await setScene(sluice, {
    tools: [readTool('flood', { run }), readTool('look')],
  });
  const response = await unreadCall(scene, { name: 'flood', _meta: { progressToken: 1 } });
  expect(textOf(await scene.client.call('look'))).toBe('{}');
  await flooded.promise;

  const text = (await response.toArray()).join('');
  expect(text.length).toBeLessThan(total / 2);
  expect(text.slice(-200)).toContain('"done"');
});

test('an agent that leaves its replies unread waits until it reads them, and no other does', async () => {
  const large = textResult('x'.repeat(24 * MIB));
  await using scene = await setScene(sluice, {
    tools: [readTool('large', { run: () => large }), readTool('look')],
  });
  await using other = await setScene(sluice);
  const unread = [];
  for (let count = 0; count < 3; count++) unread.push(await unreadCall(scene, { name: 'large' }));

  const waiting = scene.client.call('look');
  for (let count = 0; count < 5; count++)
    expect(textOf(await other.client.call('look'))).toBe('{}');
  expect(scene.upstream.calls).toHaveLength(3);
  unread[0].resume();
  expect(textOf(await waiting)).toBe('{}');
  for (const response of unread) response.destroy();
});

test("a modern call's Mcp-Param headers must repeat its arguments", async () => {
  const marked = (type, name) => ({ type, 'x-mcp-header': name });
  const properties = { region: marked('string', 'Region'), id: marked('integer', 'Id') };
  await using scene = await setScene(sluice, {
    tools: [readTool('look', { inputSchema: { type: 'object', properties } })],
  });
  const stranger = await admin.addAgent([]);
  const call = (args, headers) => scene.client.call('look', args, { headers });

  for (const [args, headers] of [
    [{ region: 'eu' }, {}],
    [{ region: 'eu' }, { 'mcp-param-region': 'us' }],
    [{ region: 'eu' }, { 'mcp-param-region': '=?base64?ZXU?=' }],
    [{}, { 'mcp-param-region': 'eu' }],
    [{ id: 7 }, { 'mcp-param-id': '8' }],
  ])
    expect(await call(args, headers)).toMatchObject({ status: 400, error: { code: -32020 } });
  expect((await call({ region: 'eu' }, { authorization: `Bearer ${stranger.key}` })).code).toBe(
    'unknown_tool',
  );
  expect(scene.upstream.calls).toEqual([]);

  await call(
    { region: 'eu', id: 7 },
    { 'mcp-param-region': '=?base64?ZXU=?=', 'mcp-param-id': '7' },
  );
  expect(scene.upstream.calls[0].headers).toMatchObject({
    'mcp-param-region': 'eu',
    'mcp-param-id': '7',
  });
});
