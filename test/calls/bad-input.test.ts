import { once } from 'node:events';
import { request } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import * as fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { doorUrl, wireRequest } from '../support/agent.ts';
import { never, setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { readTool, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';

const MIB = 1024 * 1024;
const sluice = await sluiceForFile();
const scene = await setScene(sluice, {
  tools: [readTool('look'), readTool('measure', { run: (args) => textResult(`${args.a.length}`) })],
});
afterAll(() => scene.upstream.stop());
afterEach(async () => expect(textOf(await scene.client.call('look'))).toBe('{}'));

const url = doorUrl(sluice, scene.name);
const authorization = `Bearer ${scene.agent.key}`;

async function post(body, headers) {
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization, 'content-type': 'application/json', ...headers },
    body,
    duplex: 'half',
  });
  const text = await response.text();
  return { status: response.status, body: text && JSON.parse(text) };
}
const message = (fields) => JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping', ...fields });

test.each([
  ['nothing', '', -32700, null],
  ['cut-off JSON', '{"jsonrpc":', -32700, null],
  ['bytes that are not UTF-8', Buffer.of(0x22, 0xff, 0x22), -32700, null],
  ['a number', '7', -32600, null],
  ['an empty batch', '[]', -32600, null],
  ['another JSON-RPC version', message({ jsonrpc: '1.0' }), -32600, 1],
  ['no method', message({ method: undefined }), -32600, 1],
  ['params in a list', message({ params: [] }), -32600, 1],
  ['a null id', message({ id: null }), -32600, null],
  ['an object as id', message({ id: {} }), -32600, null],
])('a body with %s gets its JSON-RPC error', async (_, body, code, id) => {
  expect(await post(body)).toMatchObject({ status: 400, body: { id, error: { code } } });
});

test.each([1, 5_000, 50_000])('a fault after %i lines of a body is placed', async (lines) => {
  const { body } = await post(`[\n${'{"\\u00e9":1},\n'.repeat(lines)}{"\\u00e9" 1}]`);
  expect(body.error.message).toContain(`(line ${lines + 2} column 11)`);
});

test('a byte order mark and a charset change nothing', async () => {
  const reply = await post(`\ufeff${message()}`, {
    'content-type': 'Application/JSON; charset=utf-8',
  });
  expect(reply).toEqual({ status: 200, body: { jsonrpc: '2.0', id: 1, result: {} } });
});

test('another media type or HTTP method is refused with what to send', async () => {
  expect((await post(message(), { 'content-type': 'text/plain' })).status).toBe(415);
  const response = await fetch(url, { method: 'PUT', headers: { authorization } });
  expect([response.status, response.headers.get('allow')]).toEqual([
    405,
    expect.stringContaining('POST'),
  ]);
});

test('an unknown method is -32601, under HTTP 404 only in the modern era', async () => {
  const unknown = { error: { code: -32601 } };
  expect(await scene.client.send('constructor')).toMatchObject({ status: 404, ...unknown });
  expect(await scene.client.send('ping')).toMatchObject({ status: 404, ...unknown });
  expect(await post(message({ method: 'constructor' }))).toMatchObject({
    status: 200,
    body: unknown,
  });
});

test('no params make Sluice fail', () => {
  const value = fc.jsonValue({ maxDepth: 2 });
  const params = fc.record(
    { name: fc.oneof(fc.constant('look'), value), arguments: value, _meta: value, uri: value },
    { requiredKeys: [] },
  );
  const method = fc.constantFrom('tools/call', 'tools/list', 'initialize', 'resources/read');
  return fc.assert(
    fc.asyncProperty(fc.record({ method, params }), async (fields) => {
      const { status, body } = await post(message(fields));
      expect(status).toBe(200);
      expect(body.error?.data?.code).not.toBe('gateway_unavailable');
    }),
  );
});

describe('a modern request', () => {
  const meta = (key, value) => ({ _meta: { [`io.modelcontextprotocol/${key}`]: value } });

  test.each([
    ['another Mcp-Name', {}, { 'mcp-name': 'measure' }, -32020],
    ['another Mcp-Method', {}, { 'mcp-method': 'tools/list' }, -32020],
    ['another version header', {}, { 'mcp-protocol-version': '2025-11-25' }, -32020],
    ['no capabilities', meta('clientCapabilities', undefined), {}, -32602],
    [
      'a future version',
      meta('protocolVersion', '2099-01-01'),
      { 'mcp-protocol-version': '2099-01-01' },
      -32022,
    ],
  ])('with %s is refused before dispatch', async (_, params, headers, code) => {
    const before = scene.upstream.calls.length;
    const reply = await scene.client.send('tools/call', { name: 'look', ...params }, { headers });
    expect(reply).toMatchObject({ status: 400, error: { code } });
    expect(scene.upstream.calls).toHaveLength(before);
  });
});

describe('a batch', () => {
  const call = (id) => message({ id, method: 'tools/call', params: { name: 'look' } });
  const batchOf = (length) => `[${Array.from({ length }, (_, id) => call(id)).join()}]`;

  test('of 2025-03-26 gets one answer for each request', async () => {
    const { body } = await post(`[${message({ id: 'a' })},${message({ id: undefined })},7]`);
    expect(body).toMatchObject([{ id: 'a', result: {} }, { error: { code: -32600 } }]);
    expect((await post(batchOf(100))).body.filter((answer) => answer.result)).toHaveLength(100);
    expect(sluice.output).not.toContain('Warning');
  });

  test('is refused past 100 messages, and in later revisions', async () => {
    expect((await post(batchOf(101))).status).toBe(400);
    expect((await post(batchOf(1), { 'mcp-protocol-version': '2025-06-18' })).status).toBe(400);
  });
});

describe('limits', () => {
  const measuring = (a) =>
    message({ method: 'tools/call', params: { name: 'measure', arguments: { a } } });
  const lists = (depth) => JSON.parse('['.repeat(depth) + ']'.repeat(depth));

  test('a body may be 16 MiB and no larger, with or without a stated length', async () => {
    const fits = 16 * MIB - measuring('').length;
    expect(textOf((await post(measuring('x'.repeat(fits)))).body)).toBe(String(fits));
    const tooLarge = Buffer.from(measuring('x'.repeat(fits + 1)));
    for (const body of [tooLarge, Readable.from([tooLarge])]) {
      expect(await post(body)).toMatchObject({
        status: 413,
        body: { error: { message: expect.stringContaining('16 MiB') } },
      });
    }
  });

  test('a body that says it is too large is refused before it is sent', async () => {
    const { headers } = wireRequest(scene.agent.key, 'legacy', 1, 'ping');
    const sending = request(url, {
      method: 'POST',
      headers: { ...headers, 'content-length': 1024 * MIB },
    });
    sending.flushHeaders();
    const [response] = await once(sending, 'response');
    sending.destroy();
    expect(response.statusCode).toBe(413);
  });

  test('a body may be nested 128 deep and no deeper', async () => {
    expect(textOf((await post(measuring(lists(125)))).body)).toBe('1');
    for (const body of [measuring(lists(126)), '['.repeat(8 * MIB)]) {
      expect(await post(body)).toMatchObject({
        status: 400,
        body: { error: { code: -32600, message: expect.stringContaining('128 deep') } },
      });
    }
  });

  test.each(UPSTREAM_KINDS)('an endless result from a %s server is cut off', async (kind) => {
    const hungUp = Promise.withResolvers();
    function* endless() {
      yield kind === 'modern' ? '{"result":"' : 'data: {"result":"';
      for (const filler = Buffer.alloc(MIB, 'x'); ;) yield filler;
    }
    const run = (_, { response, session }) => {
      const type = kind === 'modern' ? 'application/json' : 'text/event-stream';
      const stream = session?.stream ?? response.writeHead(200, { 'content-type': type });
      void pipeline(endless, stream).catch(hungUp.resolve);
      return never();
    };
    await using flood = await setScene(sluice, {
      kind,
      tools: [readTool('flood', { run }), readTool('look')],
    });
    expect((await flood.client.call('flood')).code).toBe('result_too_large');
    await hungUp.promise;
    expect(textOf(await flood.client.call('look'))).toBe('{}');
  });
});
