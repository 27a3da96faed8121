import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

export const UPSTREAM_KINDS = ['modern', 'legacy', 'sse'];

export const textResult = (text) => ({ content: [{ type: 'text', text }] });

/** A tool that says it only reads. With no `run`, it answers with its arguments as JSON text. */
export const readTool = (name, fields) =>
  actionTool(name, { annotations: { readOnlyHint: true }, ...fields });

export const actionTool = (name, fields) => ({
  name,
  description: `Does ${name}.`,
  inputSchema: { type: 'object' },
  ...fields,
});

const keepDigits = (_key, value, { source }) =>
  typeof value === 'number' && source !== String(value) ? JSON.rawJSON(source) : value;
const event = (message) => `event: message\ndata: ${JSON.stringify(message)}\n\n`;

/**
 * An MCP server on loopback that a test can steer, and that keeps all it was sent.
 *
 * A tool's `run(args, { request, response, params, session, progress })` returns its result, or
 * throws `{ code, message }`. It is also given `notify(method, params)`, and `ask(questions)`,
 * which asks as the server's era does and returns the answers by the same keys.
 * With `streams`, the server takes GET or `subscriptions/listen`, and can `announce`. `methods` answers other methods the same way, given their params.
 * `intercept(request, response, message)` returns true to take a request over.
 */
export async function startUpstream({
  kind = 'modern',
  tools = [readTool('echo')],
  ...options
} = {}) {
  const upstream = {
    tools,
    pageSize: Infinity,
    capabilities: { tools: {} },
    methods: {},
    ...options,
    /** Every HTTP request: `{ method, url, headers, body }`. */
    requests: [],
    /** Every `tools/call`: `{ name, arguments, params, headers, body, session }`. */
    calls: [],
    /** By id. Clear it to act like a server that restarted. */
    sessions: new Map(),
    /** Open GET and listen streams: `{ response, session, id, filter }`. */
    listening: new Set(),
    announce(method, params) {
      for (const { response, id } of upstream.listening) {
        const _meta = id && { 'io.modelcontextprotocol/subscriptionId': id };
        response.write(event({ jsonrpc: '2.0', method, params: { ...params, _meta } }));
      }
    },
    async stop() {
      server.close().closeAllConnections();
    },
    [Symbol.asyncDispose]: () => upstream.stop(),
  };
  const serverInfo = { name: `${kind}-fixture`, version: '1.0.0' };
  const awaitedAnswers = new Map();
  const about = () => ({
    capabilities: upstream.capabilities,
    instructions: upstream.instructions,
  });

  function resultOf({ method, params = {} }, context) {
    if (upstream.methods[method]) return upstream.methods[method](params, context);
    if (method === 'server/discover' && kind === 'modern') {
      return {
        supportedVersions: ['2026-07-28'],
        ...about(),
        _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo },
      };
    }
    if (method === 'initialize' && kind !== 'modern') {
      return {
        protocolVersion: upstream.protocol ?? (kind === 'sse' ? '2024-11-05' : '2025-11-25'),
        serverInfo,
        ...about(),
      };
    }
    if (method === 'tools/list') {
      const from = Number(params.cursor ?? 0);
      const to = from + upstream.pageSize;
      return {
        tools: upstream.tools.slice(from, to),
        nextCursor: to < upstream.tools.length ? String(to) : undefined,
      };
    }
    if (method !== 'tools/call') throw { code: -32601, message: 'Method not found' };

    const { request, body, session } = context;
    upstream.calls.push({
      name: params.name,
      arguments: params.arguments,
      params,
      headers: request.headers,
      body,
      session,
    });
    const tool = upstream.tools.find((candidate) => candidate?.name === params.name);
    if (!tool) throw { code: -32602, message: 'No such tool' };
    return tool.run
      ? tool.run(params.arguments, { ...context, params })
      : textResult(JSON.stringify(params.arguments));
  }

  async function handle(request, response) {
    const body = await readText(request);
    const message = body ? JSON.parse(body, keepDigits) : undefined;
    upstream.requests.push({
      method: request.method,
      url: request.url,
      headers: request.headers,
      body,
    });
    if (await upstream.intercept?.(request, response, message)) return;

    const sessionId =
      request.headers['mcp-session-id'] ??
      new URL(request.url, upstream.url).searchParams.get('session');
    let session = upstream.sessions.get(sessionId);
    const openSession = (stream) =>
      upstream.sessions.set((session = { id: randomUUID(), stream }).id, session);
    const openStream = () =>
      response.headersSent || response.writeHead(200, { 'content-type': 'text/event-stream' });

    const keepListening = (fields) => {
      const stream = { response, session, ...fields };
      upstream.listening.add(stream);
      response.once('close', () => upstream.listening.delete(stream));
      openStream();
      response.flushHeaders();
    };

    if (upstream.streams && kind === 'legacy' && request.method === 'GET' && session) {
      const isTaken = [...upstream.listening].some((stream) => stream.session === session);
      return isTaken ? response.writeHead(409).end() : keepListening();
    }
    if (upstream.streams && message?.method === 'subscriptions/listen') {
      const { notifications } = message.params;
      keepListening({ id: message.id, filter: notifications });
      const method = 'notifications/subscriptions/acknowledged';
      return response.write(event({ jsonrpc: '2.0', method, params: { notifications } }));
    }
    if (kind === 'sse' && request.method === 'GET') {
      openSession(response);
      keepListening();
      return response.write(`event: endpoint\ndata: /messages?session=${session.id}\n\n`);
    }
    if (request.method === 'DELETE')
      return response.writeHead(upstream.sessions.delete(sessionId) ? 200 : 404).end();
    if (request.method !== 'POST' || (kind === 'sse' && !sessionId))
      return response.writeHead(405).end();
    if (kind === 'legacy' && message.method === 'initialize') {
      openSession();
      response.setHeader('mcp-session-id', session.id);
    }
    if (kind !== 'modern' && !session) return response.writeHead(sessionId ? 404 : 400).end();

    const isRequest = message.method !== undefined && message.id !== undefined;
    if (kind === 'sse' || !isRequest) response.writeHead(202).end();
    if (message.method === undefined) awaitedAnswers.get(`${session?.id} ${message.id}`)?.(message);
    if (!isRequest) return;
    if (message.method === 'initialize' && session)
      session.capabilities = message.params.capabilities;

    const progressToken = message.params?._meta?.progressToken;
    const write = (fields) => {
      openStream();
      (session?.stream ?? response).write(event({ jsonrpc: '2.0', ...fields }));
    };
    const notify = (method, params) => write({ method, params });
    const progress = (fields) => {
      if (progressToken !== undefined)
        notify('notifications/progress', { progressToken, ...fields });
    };
    const askOnStream = async ([key, question]) => {
      const id = awaitedAnswers.has(`${session.id} ${key}`) ? randomUUID() : key;
      const { result, error } = await new Promise((resolve) => {
        awaitedAnswers.set(`${session.id} ${id}`, resolve);
        write({ id, ...question });
      });
      awaitedAnswers.delete(`${session.id} ${id}`);
      if (error) throw error;
      return [key, result];
    };
    const ask = async (inputRequests) => {
      if (kind !== 'modern')
        return Object.fromEntries(
          await Promise.all(Object.entries(inputRequests).map(askOnStream)),
        );
      const { requestState = '{}', inputResponses } = message.params;
      const known = { ...JSON.parse(requestState), ...inputResponses };
      if (Object.keys(inputRequests).every((key) => key in known)) return known;
      throw {
        inputRequired: {
          resultType: 'input_required',
          inputRequests,
          requestState: JSON.stringify(known),
        },
      };
    };
    const answer = await Promise.try(resultOf, message, {
      request,
      response,
      body,
      session,
      progress,
      notify,
      ask,
    }).then(
      (result) => ({ result: kind === 'modern' ? { resultType: 'complete', ...result } : result }),
      ({ code = -32603, message: text, data, inputRequired }) =>
        inputRequired ? { result: inputRequired } : { error: { code, message: text, data } },
    );
    const reply = { jsonrpc: '2.0', id: message.id, ...answer };
    if (kind === 'sse') return session.stream.write(event(reply));
    if (response.writableEnded) return;
    if (response.headersSent) return response.end(event(reply));
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  }

  const server = createServer(
    (request, response) => void handle(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  return Object.assign(upstream, { server, url: `http://127.0.0.1:${server.address().port}/mcp` });
}
