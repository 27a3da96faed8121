// The least that an MCP server can do, in a process of its own, so that the gateway is what is timed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';

const inputSchema = {
  type: 'object',
  properties: { text: { type: 'string' }, copies: { type: 'integer' } },
  required: ['text'],
};
const tool = (name, readOnlyHint) => ({
  name,
  description: `Answers with the text that ${name} is given.`,
  inputSchema,
  annotations: { readOnlyHint },
});

function resultOf({ method, params }, toolCount) {
  if (method === 'initialize') {
    const serverInfo = { name: 'echo', version: '1' };
    return { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo };
  }
  if (method === 'tools/call') {
    return {
      resultType: 'complete',
      content: [{ type: 'text', text: params.arguments.text.repeat(params.arguments.copies ?? 1) }],
    };
  }
  if (method === 'tools/list')
    return (resultOf.lists[toolCount] ??= {
      tools: [
        tool('echo', true),
        tool('act', false),
        ...Array.from({ length: toolCount - 2 }, (_, index) => tool(`echo_${index}`, true)),
      ],
    });
  if (method === 'server/discover')
    return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
  return undefined;
}
resultOf.lists = {};

/** Its address takes `?tools=N` for the length of its list. `legacyUrl` knows only 2025's protocol. */
export async function startEchoServer() {
  const child = fork(import.meta.filename);
  const [port] = await once(child, 'message');
  return {
    url: `http://127.0.0.1:${port}/mcp`,
    legacyUrl: `http://127.0.0.1:${port}/legacy`,
    pid: child.pid,
    [Symbol.dispose]: () => child.kill(),
  };
}

if (import.meta.main) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (text) => (body += text));
    request.on('end', () => {
      if (request.method !== 'POST') return void response.writeHead(405).end();
      const message = JSON.parse(body);
      if (message.id === undefined) return void response.writeHead(202).end();
      const isTooNew = message.method === 'server/discover' && request.url.startsWith('/legacy');
      const toolCount = Number(request.url.split('tools=')[1] ?? 2);
      const result = isTooNew ? undefined : resultOf(message, toolCount);
      const error = result ? undefined : { code: -32601, message: 'Method not found' };
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ jsonrpc: '2.0', id: message.id, result, error }));
    });
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
}
