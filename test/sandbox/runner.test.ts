import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import * as fc from 'fast-check';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { lineReader } from '../../runner/lines.ts';
import { freePort } from '../support/ports.ts';
import { describeDrivers, MIB, openSession, TOKEN, useDriver } from './support/sandboxes.ts';

test('lines come out the same however the bytes are cut, and long ones are only measured', async () => {
  const line = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.property(fc.array(line), fc.integer({ min: 1, max: 30 }), (lines, size) => {
      const read = [];
      const reader = lineReader(
        20,
        (bytes) => read.push(bytes.toString()),
        ({ bytes }) => read.push(bytes),
      );
      const bytes = Buffer.from(lines.join('\n'));
      for (let at = 0; at < bytes.length; at += size) reader.write(bytes.subarray(at, at + size));
      reader.end();
      const sizeIfLong = (text) => (Buffer.byteLength(text) > 20 ? Buffer.byteLength(text) : text);
      expect(read).toEqual(lines.map(sizeIfLong));
    }),
  );
});

test('over TCP, the runner takes no job without the token', async () => {
  const port = await freePort();
  const runner = spawn(process.execPath, [join(import.meta.dirname, '../../runner/main.ts')], {
    env: { SLUICE_RUNNER_PORT: String(port), SLUICE_RUNNER_TOKEN: TOKEN },
  });
  onTestFinished(() => void runner.kill());
  const statusOf = async (path, token) => {
    const session = connect(`http://127.0.0.1:${port}`).on('error', () => {});
    const stream = session.request({ ':path': path, authorization: `Bearer ${token}` });
    stream.on('error', () => {});
    const [headers] = await once(stream, 'response').finally(() => session.destroy());
    return headers[':status'];
  };
  await expect.poll(() => statusOf('/job', 'wrong')).toBe(401);
  expect(await statusOf('/egress/1', TOKEN)).toBe(200);
});

describeDrivers('the bridge', (choice) => {
  const scene = useDriver(choice);
  let server;
  const count = async (what) =>
    (await server.probe('received')).value.filter((item) => item === what).length;
  const hang = (id) => ({ id, method: 'tools/call', params: { name: 'hang' } });

  beforeAll(async () => {
    server = await scene.start('probe', { package: await scene.registry.publish('probe') });
  });

  test('a banner is logged, and a second client does not initialize the server again', async () => {
    const client = new Client({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${TOKEN}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit }));
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('echo');
    await client.close();

    expect(server.seen.output).toContain('Listening on stdio');
    expect(await count('initialize')).toBe(1);
    expect(await count('notifications/initialized')).toBe(1);
  });

  test('only the token opens it', async () => {
    for (const authorization of ['', 'Bearer ', `Bearer ${TOKEN}x`, TOKEN]) {
      const reply = await fetch(server.url, { method: 'POST', headers: { authorization } });
      expect(reply.status).toBe(401);
    }
  });

  test('callers with the same id and progress token get only their own messages', async () => {
    // The only caller that a server has ever had would get its logs too.
    await server.probe('echo');
    const callers = Array.from({ length: 30 }, async (_, index) => {
      const value = `caller ${index}`;
      const { post } = await openSession(server.url);
      const params = { name: 'progress', arguments: { value }, _meta: { progressToken: 'same' } };
      const stream = await (await post({ id: 'same', method: 'tools/call', params })).text();
      const messages = stream.match(/(?<=^data: ).*/gm)!.map((data) => JSON.parse(data));
      expect(messages.map((message) => message.params ?? message.id)).toEqual([
        ...[1, 2, 3].map((progress) => ({ progressToken: 'same', progress, message: value })),
        'same',
      ]);
      expect(JSON.parse(messages[3].result.content[0].text)).toEqual({ value });
    });
    await Promise.all(callers);
  });

  test('a cancellation ends only its own call, and so does hanging up', async () => {
    const [one, other] = [await openSession(server.url), await openSession(server.url)];
    const hangUp = new AbortController();
    const cancelled = one.post(hang(7));
    const left = other.post(hang(7), hangUp.signal).catch(() => 'hung up');
    await expect.poll(() => count('hang')).toBe(2);

    await one.post({ method: 'notifications/cancelled', params: { requestId: 7 } });
    expect((await cancelled).status).toBe(202);
    expect(await count('notifications/cancelled')).toBe(1);
    hangUp.abort();
    expect(await left).toBe('hung up');
    await expect.poll(() => count('notifications/cancelled')).toBe(2);
  });

  test('64-bit digits stay, in the id and in both directions', async () => {
    const params = '"params":{"n":9007199254740993,"x":1.10}';
    const request = `{"jsonrpc":"2.0","id":9007199254740995,"method":"mirror",${params}}`;
    const answer = await (await server.post(request)).text();
    expect(answer).toContain('"id":9007199254740995');
    expect(answer).toContain(params);
  });

  test("a question or a log reaches a caller only if it cannot be another's", async () => {
    const alone = await scene.start('asker', { package: await scene.registry.publish('asker') });
    const other = await openSession(alone.url);
    const call = (session, name) => session.post({ id: 1, method: 'tools/call', params: { name } });
    expect(await (await call(alone, 'progress')).text()).toContain('notifications/message');
    expect(await (await call(other, 'progress')).text()).not.toContain('notifications/message');

    const asking = await call(alone, 'ask');
    await other.post({ id: 'question-0', result: { action: 'from the other' } });
    await alone.post({ id: 'question-0', result: { action: 'accept' } });
    expect(await asking.text()).toMatch(/elicitation\/create.*accept/s);

    const hanging = other.post(hang(7));
    await expect.poll(async () => (await alone.probe('received')).value).toContain('hang');
    expect((await alone.probe('ask')).value.message).toMatch(/cannot tell whose/);
    // The server may still be at work on a call that was given up.
    await other.post({ method: 'notifications/cancelled', params: { requestId: 7 } });
    expect((await hanging).status).toBe(202);
    expect((await alone.probe('ask')).value.message).toMatch(/cannot tell whose/);
  });

  test("the server's requests for roots, and its tasks, reach no caller", async () => {
    await server.probe('send', { message: { id: 'q', method: 'roots/list' } });
    await server.probe('send', { message: { method: 'notifications/tools/list_changed' } });
    await expect.poll(() => count('answer to q')).toBe(1);
    await expect.poll(() => server.seen.toolChanges).toBe(1);
    expect(server.greeting.capabilities).toEqual({ tools: {} });
    expect((await server.request('tasks/list')).error.code).toBe(-32601);
    expect(await count('tasks/list')).toBe(0);
  });

  test('the runner stays under 80 MB through 1,000 calls', async () => {
    const callers = Array.from({ length: 10 }, async () => {
      for (let call = 0; call < 100; call++) await server.probe('echo', { value: call });
    });
    await Promise.all(callers);
    const own = (await server.probe('read', { path: '/proc/self/status' })).value;
    const path = `/proc/${/^PPid:\s*(\d+)/m.exec(own)![1]}/status`;
    const runner = (await server.probe('read', { path })).value;
    expect(Number(/^VmHWM:\s*(\d+)/m.exec(runner)![1]) * 1024).toBeLessThan(80e6);
  });

  test('large messages in both directions at once do not stall the channel', async () => {
    const callers = Array.from({ length: 10 }, async (_, index) => {
      const value = String(index).repeat((index + 1) * 50_000);
      for (let call = 0; call < 5; call++)
        expect((await server.probe('echo', { value })).value === value).toBe(true);
    });
    await Promise.all(callers);
  });

  test('large messages pass, and one over 32 MiB fails only its own call', async () => {
    const value = 'é'.repeat(2 * MIB);
    expect((await server.probe('echo', { value })).value === value).toBe(true);

    const params = { name: 'large', arguments: { bytes: 33 * MIB } };
    const reply = await server.post({ id: 1, method: 'tools/call', params });
    expect(Number(reply.headers.get('content-length'))).toBeGreaterThan(33 * MIB);
    await expect(reply.text()).rejects.toThrow('terminated');

    await server.probe('print', { line: 'x'.repeat(20_000) });
    await expect.poll(() => server.seen.output).toContain('[A line of 20000 bytes is left out.]');
  });

  test('of a flood of output, the end arrives', async () => {
    const script = 'yes | head -n 200000 >&2; echo Last words >&2';
    await server.probe('run', { command: ['sh', '-c', script] });
    await expect.poll(() => server.seen.output.at(-1)).toBe('Last words');
  });

  test('what is not one JSON-RPC message is refused', async () => {
    for (const body of ['', '{', '[]', '7', '['.repeat(10_000)])
      expect((await server.post(body)).status).toBe(400);
  });
});
