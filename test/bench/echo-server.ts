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
  return { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
}
resultOf.lists = {};

/** Its address takes `?tools=N` for the length of its list. */
export async function startEchoServer() {
  const child = fork(import.meta.filename);
  const [port] = await once(child, 'message');
  return { url: `http://127.0.0.1:${port}/mcp`, [Symbol.dispose]: () => child.kill() };
}

if (import.meta.main) {
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    let body = '';
    request.setEncoding('utf8').on('data', (text) => (body += text));
    request.on('end', () => {
      const message = JSON.parse(body);
      const result = resultOf(message, Number(request.url.split('tools=')[1] ?? 2));
      response
        .setHeader('content-type', 'application/json')
        .end(JSON.stringify({ jsonrpc: '2.0', id: message.id, result }));
    });
  });
  server.listen(0, '127.0.0.1', () => process.send(server.address().port));
  process.on('disconnect', () => process.exit());
}
