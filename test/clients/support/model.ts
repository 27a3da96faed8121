// A model on loopback that runs the errand, in the Messages API and the Responses API.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { nextCall } from './errand.mjs';

const LAST_WORDS = 'The errand is done.';
/** Clients put a prefix of their own before a tool's name. */
const SLUICE_NAME = /(shop__\w+|sluice__wait_for_approval)$/;

const textOf = (content) =>
  typeof content === 'string' ? content : content.map((part) => part.text).join('\n');

const messages = {
  toolsOf: ({ tools = [] }) => tools,
  answersOf: (request) =>
    request.messages
      .flatMap(({ content }) => content)
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textOf(content)),
  events({ model }, call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const message = { id: randomUUID(), type: 'message', role: 'assistant', model, usage };
    const [block, delta] = call
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name: call.name, input: {} },
          { type: 'input_json_delta', partial_json: call.arguments },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: LAST_WORDS },
        ];
    return [
      { type: 'message_start', message: { ...message, content: [] } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

const responses = {
  toolsOf: ({ tools = [] }) =>
    tools.flatMap((tool) =>
      tool.type === 'namespace'
        ? tool.tools.map(({ name }) => ({ name, namespace: tool.name }))
        : tool,
    ),
  answersOf: ({ input }) =>
    input.filter(({ type }) => type === 'function_call_output').map(({ output }) => textOf(output)),
  events({ model }, call) {
    const content = [{ type: 'output_text', text: LAST_WORDS, annotations: [] }];
    const item = {
      id: randomUUID(),
      status: 'completed',
      ...(call
        ? { type: 'function_call', call_id: randomUUID(), ...call }
        : { type: 'message', role: 'assistant', content }),
    };
    const response = { id: randomUUID(), object: 'response', model };
    return [
      { type: 'response.created', response },
      { type: 'response.output_item.done', output_index: 0, item },
      {
        type: 'response.completed',
        response: { ...response, status: 'completed', output: [item] },
      },
    ];
  },
};

const DIALECTS = { '/v1/messages': messages, '/v1/responses': responses };

/** `seen` holds Sluice's tools as the client offered them, and the answers that it passed on. */
export async function startModel() {
  const seen = { tools: [], answers: [] };

  async function answer(incoming, response) {
    const dialect = DIALECTS[incoming.url.split('?')[0]];
    if (!dialect) return response.writeHead(404).end();
    const request = await json(incoming);
    const tools = new Map(
      dialect
        .toolsOf(request)
        .filter(({ name }) => SLUICE_NAME.test(name))
        .map(({ name, namespace }) => [SLUICE_NAME.exec(name)[0], { name, namespace }]),
    );
    // A request with no tools is the client's own business, such as a title.
    if (tools.size > 0)
      Object.assign(seen, { tools: [...tools.keys()], answers: dialect.answersOf(request) });
    const call = tools.size > 0 && nextCall(seen.answers);
    const events = dialect.events(
      request,
      call && { ...tools.get(call.name), arguments: JSON.stringify(call.arguments) },
    );
    if (!request.stream) {
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify(events.at(-1).response));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((e) => `event: ${e.type}\ndata: ${JSON.stringify(e)}\n\n`).join(''));
  }

  const server = createServer((request, response) => void answer(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    seen,
    [Symbol.dispose]: () => server.close().closeAllConnections(),
  };
}
