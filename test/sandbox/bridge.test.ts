// The runner's parts and Sluice's end of the tunnel, with no sandbox between them.
import { once } from 'node:events';
import { createServer as createHttp2Server } from 'node:http2';
import { connect, createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { Agent } from 'undici';
import { expect, onTestFinished, test, vi } from 'vitest';
import { FairShare } from '../../core/fair-share.ts';
import { parseJson } from '../../core/json/parse.ts';
import { handshakes } from '../../core/sandbox/drivers/launch.ts';
import { Tunnel } from '../../core/sandbox/drivers/tunnel.ts';
import { Journal } from '../../core/sandbox/journal.ts';
import * as upstream from '../../core/upstream/handshake.ts';
import { Bridge, MAX_MESSAGE_BYTES } from '../../runner/bridge.ts';
import { openDoor } from '../../runner/door.ts';
import { greet } from '../../runner/handshake.ts';

function bridged() {
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const events = [];
  const emit = (event) => void events.push(event);
  return { stdin, stdout, events, emit, bridge: new Bridge(stdin, stdout, emit) };
}

async function portOf(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

test.for([
  ['reject', '2026-07-28'],
  ['serve', '2025-11-25'],
])("the SDK's server that would %s `initialize` is spoken to in %s", async ([legacy, protocol]) => {
  const { stdin, stdout, events, emit, bridge } = bridged();
  const server = new McpServer({ name: 'official', version: '1' });
  server.registerTool('hello', {}, () => ({ content: [{ type: 'text', text: 'Hello' }] }));
  serveStdio(() => server, { legacy, transport: new StdioServerTransport(stdin, stdout) });
  const door = openDoor(bridge, await greet(bridge, handshakes({}), emit), 'token');
  const dispatcher = new Agent();
  onTestFinished(() => dispatcher.destroy());
  const url = new URL(`http://127.0.0.1:${await portOf(createServer(door))}/mcp`);

  const endpoint = { url, headers: { authorization: 'Bearer token' }, dispatcher };
  const { session, ...greeting } = await upstream.greet(endpoint, 'http', () => 30_000);
  expect(greeting).toMatchObject({ protocol, serverInfo: { name: 'official' } });
  const ask = (method, params) => session.request(method, params, { timeoutMs: 30_000 });
  expect((await ask('tools/call', { name: 'hello' })).result.content[0].text).toBe('Hello');
  expect((await ask('subscriptions/listen', { notifications: {} })).error.code).toBe(-32601);
  server.registerTool('later', {}, () => ({ content: [] }));
  await expect.poll(() => events).toEqual([{ type: 'tools_changed' }]);
});

test('a server that refuses both openings has its reason logged', async () => {
  const { stdin, stdout, events, emit, bridge } = bridged();
  const error = { code: -32603, message: 'No licence' };
  stdin.on('data', (line) =>
    stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(line).id, error })}\n`),
  );
  expect(await greet(bridge, handshakes({}), emit)).toBeUndefined();
  expect(events).toEqual([{ type: 'output', line: JSON.stringify(error) }]);
});

const call = { jsonrpc: '2.0', id: 'mine', method: 'tools/call' };
const callerIn = (session) => ({ session, hear: vi.fn(), answer() {}, answerTooLarge: vi.fn() });

test('a caller with no session gets no log or question, which could be about any call', async () => {
  const { stdout, bridge, events } = bridged();
  const caller = callerIn('');
  bridge.request(call, caller);
  stdout.write('{"jsonrpc":"2.0","method":"notifications/message"}\n');
  stdout.write('{"jsonrpc":"2.0","id":1,"method":"elicitation/create"}\nRead\n');
  await expect.poll(() => events).toHaveLength(1);
  expect(caller.hear).not.toHaveBeenCalled();
});

test.for([
  ['{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"text":"', '"}}', 0],
  ['{"method":"sampling/createMessage","params":{"text":"', '"},"jsonrpc":"2.0","id":1}', 0],
  ['{"result":{"method":"', '"},"jsonrpc":"2.0","id":1}', 1],
])('only an answer that is too large fails the call of its id: %s', async ([head, tail, times]) => {
  const { stdout, bridge, events } = bridged();
  const caller = callerIn('one');
  bridge.request(call, caller);
  for (const part of [head, Buffer.alloc(MAX_MESSAGE_BYTES, 'x'), `${tail}\n`]) stdout.write(part);
  await expect.poll(() => events).toHaveLength(1);
  expect(caller.answerTooLarge).toHaveBeenCalledTimes(times);
});

const RESULT = `"result":{"id":2,"text":"${'é'.repeat(20_000)}","big":9007199254740993,"last":{"id":2}}`;

test.for(
  [
    `{"jsonrpc":"2.0","id":1,${RESULT}}`,
    `{${RESULT},"jsonrpc":"2.0","id":1}`,
    `{${RESULT}, "id": 1, "jsonrpc": "2.0"} `,
    `{"id":1,${RESULT},"jsonrpc":"2.0"}\r`,
    `[{"jsonrpc":"2.0","id":1,${RESULT}}]`,
  ].map((line, layout) => ({ line, layout })),
)(
  "a large result reaches its caller alone, under that caller's id: layout $layout",
  async ({ line }) => {
    const { stdout, bridge } = bridged();
    const answers = [];
    for (const id of ['mine', 'other']) {
      bridge.request(
        { ...call, id },
        {
          ...callerIn(id),
          answer: (answer) => answers.push([id, answer]),
          answerAsText: (parts) => answers.push([id, parseJson(Buffer.concat(parts).toString())]),
        },
      );
    }
    stdout.write(`{"id":2,${RESULT},"level":"debug"}\n${line}\n`);
    await expect.poll(() => answers).toHaveLength(1);
    expect(answers).toEqual([['mine', parseJson(`{"jsonrpc":"2.0","id":"mine",${RESULT}}`)]]);
  },
);

test('refusals that a runner never reads are not stored up', async () => {
  const paths = [];
  const runner = createHttp2Server().on('stream', (stream, headers) => {
    stream.on('error', () => {});
    paths.push(headers[':path']);
  });
  const tunnel = new Tunnel(connect(await portOf(runner), '127.0.0.1'), 'token');
  onTestFinished(() => tunnel.close());
  for (let id = 0; id < 5_000; id++) tunnel.answerDial(id, 403);
  tunnel.carry('/last', new PassThrough());
  await expect.poll(() => paths.at(-1)).toBe('/last');
  expect(paths).toHaveLength(2_049);
});

test('a stream that has had its share of a period waits for the next', () => {
  const share = new FairShare();
  expect([share.pauseAfter(0, 6), share.pauseAfter(20, 26), share.pauseAfter(100, 106)]).toEqual([
    0, 74, 0,
  ]);
});

test("an earlier start's output is masked for a variable that has become secret since", () => {
  const { output } = new Journal(['hunter2-hunter2'], { output: ['Using hunter2-hunter2'] }).traces;
  expect(output).toEqual(['Using [secret]']);
});
