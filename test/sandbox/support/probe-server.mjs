// A stdio MCP server for tests. Each tool answers with JSON text: `{ value }` or `{ error }`.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const received = [];
const hoard = [];
const questions = new Map();
const life = crypto.randomUUID();

const tools = {
  echo: ({ value }) => value,
  received: () => received,
  identity: () => ({ uid: process.getuid(), args: process.argv.slice(2), env: process.env }),
  read: ({ path }) => readFileSync(path, 'utf8'),
  list: ({ path }) => readdirSync(path),
  write: ({ path, bytes = 1 }) => writeFileSync(path, Buffer.alloc(bytes)) ?? 'written',
  run: ({ command }) => execFileSync(command[0], command.slice(1), { encoding: 'utf8' }),
  /** Goes through the proxy variables. */
  fetch: async ({ url }) => (await fetch(url)).text(),
  /** Ignores them, as a database client does. */
  connect({ host, port, request = 'GET / HTTP/1.0\r\n\r\n' }) {
    const socket = connect(port, host);
    socket.write(request);
    return text(socket);
  },
  async listen({ host, port }) {
    const server = createServer().listen(port, host);
    await once(server, 'listening');
    server.close();
    return 'listening';
  },
  async progress({ value, steps = 3 }, { progressToken }) {
    for (let progress = 1; progress <= steps; progress++) {
      send({
        method: 'notifications/progress',
        params: { progressToken, progress, message: value },
      });
      send({ method: 'notifications/message', params: { level: 'info', data: value } });
      await delay(5);
    }
    return value;
  },
  send: ({ message }) => send(message),
  /** Asks the client, and answers with what it said. */
  ask({ method = 'elicitation/create', message = 'Which one?' }) {
    const id = `question-${questions.size}`;
    const requestedSchema = { type: 'object', properties: { choice: { type: 'string' } } };
    send({ id, method, params: { message, requestedSchema } });
    return new Promise((resolve) => questions.set(id, resolve));
  },
  grow() {
    tools.grown = () => 'grown';
    send({ method: 'notifications/tools/list_changed' });
  },
  act: () => 'done',
  /** Tells one start of the server from another. */
  life: () => life,
  print: ({ line }) => console.error(line),
  large: ({ bytes }) => 'x'.repeat(bytes),
  hang: () => new Promise(() => {}),
  exit: ({ code }) => process.exit(code),
  async hoard() {
    while (hoard.push(Buffer.alloc(16 * 1024 * 1024, 1)) < 80) await delay(20);
    return new Promise(() => {});
  },
};

async function call({ name, arguments: args = {}, _meta = {} }) {
  try {
    return { value: await tools[name](args, _meta) };
  } catch (error) {
    return { error: String(error.code ?? error.cause?.message ?? error.message) };
  }
}

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: {
      tools: {},
      tasks: { list: {} },
      ...(process.env.OFFERS_MORE && { prompts: {}, resources: {} }),
    },
    serverInfo: { name: 'probe', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({
      name,
      inputSchema: { type: 'object' },
      annotations: { readOnlyHint: name !== 'act' },
    })),
  }),
  'prompts/list': () => ({ prompts: [{ name: 'greet' }] }),
  'resources/list': () => ({ resources: [{ name: 'a', uri: 'file:///a' }] }),
  'tools/call': async (params) => ({
    content: [{ type: 'text', text: JSON.stringify(await call(params)) }],
  }),
};

if (process.env.ONLY_MODERN) {
  delete methods.initialize;
  methods['server/discover'] = () => ({
    supportedVersions: ['2026-07-28'],
    capabilities: { tools: {} },
  });
}

console.log('Listening on stdio');
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (received.length < 1000) received.push(params?.name ?? method ?? `answer to ${id}`);
  if (method === undefined) questions.get(id)?.(result ?? error);
  if (id === undefined || method === undefined) return;
  // The line as it came, so that no digit is lost in here.
  if (method === 'mirror') console.log(`{"jsonrpc":"2.0","id":${id},"result":${line}}`);
  else if (methods[method]) send({ id, result: await methods[method](params) });
  else send({ id, error: { code: -32601, message: 'Method not found' } });
});
