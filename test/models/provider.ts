// An OpenAI-compatible provider on loopback that says what a test tells it to.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';

const USAGE = { input: 100, output: 10 };

const inPieces = (text) => text.match(/.{1,5}/gs) ?? [];

function chatReply({ text, calls, usage, cut, extra }, serial) {
  const toolCalls = calls.map(({ id, name, args }) => ({
    id,
    type: 'function',
    function: { name, arguments: args },
  }));
  const head = { id: `chatcmpl-${serial}`, created: 1, model: 'real-name', ...extra };
  const finish_reason = cut ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop';
  const counted = usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.total ?? usage.input + usage.output,
  };
  const message = { role: 'assistant', content: text || null };
  if (calls.length > 0) message.tool_calls = toolCalls;
  const chunk = (delta, finish = null) => ({
    ...head,
    object: 'chat.completion.chunk',
    choices: [{ index: 0, delta, finish_reason: finish }],
  });
  return {
    whole: {
      ...head,
      object: 'chat.completion',
      choices: [{ index: 0, message, finish_reason }],
      usage: counted,
    },
    events: [
      chunk({ role: 'assistant', content: '' }),
      ...inPieces(text).map((content) => chunk({ content })),
      ...toolCalls.flatMap((call, index) => [
        chunk({ tool_calls: [{ ...call, index, function: { ...call.function, arguments: '' } }] }),
        ...inPieces(call.function.arguments).map((piece) =>
          chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
        ),
      ]),
      chunk({}, finish_reason),
      ...(counted ? [{ ...chunk({}), choices: [], usage: counted }] : []),
      '[DONE]',
    ],
  };
}

function responsesReply({ text, reasons, calls, usage, cut, extra }, serial) {
  const part = { type: 'output_text', text, annotations: [] };
  const output = [
    ...(reasons ? [{ type: 'reasoning', id: `rs_${serial}`, summary: [] }] : []),
    ...(text ? [{ type: 'message', id: `msg_${serial}`, role: 'assistant', content: [part] }] : []),
    ...calls.map(({ id, name, args }) => ({
      type: 'function_call',
      id: `fc_${id}`,
      call_id: id,
      name,
      arguments: args,
    })),
  ];
  const whole = {
    id: `resp_provider_${serial}`,
    object: 'response',
    model: 'real-name',
    status: cut ? 'incomplete' : 'completed',
    output,
    usage: usage && {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.total ?? usage.input + usage.output,
    },
    ...extra,
  };
  const eventsOf = (item, output_index) => {
    const event = (type, fields) => ({ type: `response.${type}`, output_index, ...fields });
    const at = { item_id: item.id, content_index: 0 };
    const growth =
      item.type === 'message'
        ? [
            event('output_item.added', { item: { ...item, content: [] } }),
            event('content_part.added', { ...at, part: { ...part, text: '' } }),
            ...inPieces(text).map((delta) => event('output_text.delta', { ...at, delta })),
            event('output_text.done', { ...at, text }),
          ]
        : [
            event('output_item.added', { item: { ...item, arguments: '' } }),
            ...inPieces(item.arguments ?? '').map((delta) =>
              event('function_call_arguments.delta', { item_id: item.id, delta }),
            ),
          ];
    return [...growth, event('output_item.done', { item })];
  };
  const events = [
    {
      type: 'response.created',
      response: { ...whole, status: 'in_progress', output: [], usage: null },
    },
    ...output.flatMap(eventsOf),
    { type: `response.${whole.status}`, response: whole },
  ];
  return { whole, events: events.map((event, sequence_number) => ({ ...event, sequence_number })) };
}

export function replyTo(path, turn, serial) {
  const calls = (turn.calls ?? []).map(([name, args = {}], position) => ({
    id: `c${serial}x${position}`,
    name,
    args: typeof args === 'string' ? args : JSON.stringify(args),
  }));
  const write = path.endsWith('/responses') ? responsesReply : chatReply;
  return write({ text: '', usage: USAGE, ...turn, calls }, serial);
}

export const eventText = (event) =>
  `${event.type ? `event: ${event.type}\n` : ''}data: ${event === '[DONE]' ? event : JSON.stringify(event)}\n\n`;

/** A conversation of either API as lines, such as `call c1x0 look {}` and `result c1x0 found`. */
export function linesOf({ messages, input }) {
  const items =
    typeof input === 'string' ? [{ role: 'user', content: input }] : (messages ?? input);
  return items.flatMap((item) => {
    if (item.type === 'function_call') return `call ${item.call_id} ${item.name} ${item.arguments}`;
    if (item.type === 'function_call_output') return `result ${item.call_id} ${item.output}`;
    if (item.role === 'tool') return `result ${item.tool_call_id} ${item.content}`;
    const said = item.content?.[0]?.text ?? item.content;
    const calls = (item.tool_calls ?? []).map(
      ({ id, function: { name, arguments: args } }) => `call ${id} ${name} ${args}`,
    );
    return said ? [`${item.role} ${said}`, ...calls] : calls;
  });
}

/**
 * Answers each request with the next of `turns`, and with the last again when they run out.
 *
 * A turn has `text`, `calls` (pairs of a name and arguments), `usage`, `reasons`, `cut` and `extra` fields; or
 * `status`, `body` and `headers`. A stream awaits `pause()` after its fourth event, or with `breaks`
 * ends there. A turn may also be a function of the response.
 */
export async function startProvider(turns = [{ text: 'Done.' }]) {
  const provider = { turns, requests: [] };

  async function handle(request, response) {
    const raw = await readText(request);
    const body = JSON.parse(raw);
    const serial = provider.requests.push({
      url: request.url,
      headers: request.headers,
      raw,
      body,
    });
    const next = provider.turns.length > 1 ? provider.turns.shift() : provider.turns[0];
    const turn = typeof next === 'function' ? await next(response) : next;
    if (turn.status) {
      const text = typeof turn.body === 'string' ? turn.body : JSON.stringify(turn.body);
      return response.writeHead(turn.status, turn.headers).end(text);
    }
    const { whole, events } = replyTo(request.url, turn, serial);
    if (!body.stream || turn.cannotStream)
      return response.setHeader('content-type', 'application/json').end(JSON.stringify(whole));
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const [position, event] of events.entries()) {
      response.write(eventText(event));
      if (position !== 3) continue;
      await turn.pause?.(response);
      if (turn.breaks) return response.end(turn.breaks === true ? '' : eventText(turn.breaks));
    }
    response.end();
  }

  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = async () => server.close().closeAllConnections();
  return Object.assign(provider, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    /** The conversation of its latest request. */
    heard: () => linesOf(provider.requests.at(-1).body),
    stop,
    [Symbol.asyncDispose]: stop,
  });
}
