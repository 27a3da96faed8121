import OpenAI from 'openai';
import { uniqueName } from '../support/admin.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';
import { startProvider } from './provider.ts';

export const PROVIDER_KEY = 'sk-test-Zq81mVx0pL3aT7wK';
/** One micro for a token in, and two for a token out. */
export const PRICES = { input: 1_000_000, output: 2_000_000 };

const APIS = {
  chat: {
    path: '/v1/chat/completions',
    field: 'messages',
    limit: 'max_tokens',
    tool: (name) => ({ type: 'function', function: { name, parameters: { type: 'object' } } }),
    create: (client, ...args) => client.chat.completions.create(...args),
    stream: (client, body, options) =>
      client.chat.completions.stream({ stream_options: { include_usage: true }, ...body }, options),
    final: (stream) => stream.finalChatCompletion(),
    textEvent: ['content', (text) => text],
    read: ({ choices: [{ message }], usage }) => ({
      text: message.content ?? '',
      calls: (message.tool_calls ?? []).map(({ id, function: call }) => ({ id, ...call })),
      items: [message],
      tokens: usage && [usage.prompt_tokens, usage.completion_tokens, usage.total_tokens],
    }),
    result: (id, content) => ({ role: 'tool', tool_call_id: id, content }),
  },
  responses: {
    path: '/v1/responses',
    field: 'input',
    limit: 'max_output_tokens',
    tool: (name) => ({ type: 'function', name, parameters: { type: 'object' } }),
    create: (client, ...args) => client.responses.create(...args),
    stream: (client, ...args) => client.responses.stream(...args),
    final: (stream) => stream.finalResponse(),
    textEvent: ['response.output_text.delta', ({ delta }) => delta],
    read: ({ output, usage }) => ({
      text: output.flatMap(({ content }) => content?.map(({ text }) => text) ?? []).join('\n\n'),
      calls: output.flatMap((item) => (item.call_id ? { ...item, id: item.call_id } : [])),
      items: output,
      tokens: usage && [usage.input_tokens, usage.output_tokens, usage.total_tokens],
    }),
    result: (id, output) => ({ type: 'function_call_output', call_id: id, output }),
  },
};

/** Both APIs, streamed and not. */
export const WAYS = Object.entries(APIS).flatMap(([name, api]) =>
  [false, true].map((streams) => ({ ...api, streams, name: streams ? `${name}, streamed` : name })),
);

export const QUESTION = { role: 'user', content: 'Help me.' };

/**
 * A provider and its model, a server with three tools, and an agent that has them all. `look` and
 * `send` may run inside a call, `send` only with approval; `manual` may not.
 */
export async function setModelScene(sluice, way, { agent: agentFields, model, look } = {}) {
  const { admin } = sluice;
  const provider = await startProvider();
  const upstream = await startUpstream({
    tools: [
      readTool('look', { run: look }),
      actionTool('send', { run: () => textResult('sent') }),
      readTool('manual'),
    ],
  });
  const automatic = (name) => ({ name, auto_execute: true });
  const { name: connector } = await admin.addConnector(upstream, {
    tools: [automatic('look'), automatic('send'), 'manual'],
  });
  const { id } = await admin.post('/api/models', {
    id: uniqueName('model'),
    base_url: provider.url,
    upstream_model: 'real-name',
    api_key: PROVIDER_KEY,
    ...model,
  });
  const all = [`connector:${connector}`];
  const agent = await admin.addAgent([...all, `model:${id}`], agentFields);
  const clientOf = ({ url }, key, maxRetries = 0) =>
    new OpenAI({ baseURL: `${url}/v1`, apiKey: key, maxRetries });

  /** One call through the official client. `onText` hears a stream's text as it arrives. */
  async function ask(fields, { at = sluice, key = agent.key, retries, signal, onText } = {}) {
    const client = clientOf(at, key, retries);
    const body = { model: id, [way.field]: [QUESTION], ...fields };
    let reply;
    let streamed = '';
    if (way.streams) {
      const [event, textOf] = way.textEvent;
      const stream = way.stream(client, body, { signal }).on(event, (piece) => {
        streamed += textOf(piece);
        onText?.(streamed);
      });
      reply = await way.final(stream);
    } else reply = await way.create(client, body, { signal });
    return { ...way.read(reply), reply, streamed, governed: reply.governed_tools };
  }

  return {
    provider,
    upstream,
    connector,
    agent,
    model: id,
    client: clientOf(sluice, agent.key),
    names: Object.fromEntries(
      ['look', 'send', 'manual'].map((own) => [own, `${connector}__${own}`]),
    ),
    script: (...turns) => (provider.turns = turns),
    ask,
    /** With all of the connector attached and opted in. */
    run: (fields, options) =>
      ask(
        {
          ...fields,
          governed_tools: { attach: all, auto_execute: all, ...fields?.governed_tools },
        },
        options,
      ),
    resume: (runId, options) => ask({ governed_tools: { resume: runId } }, options),
    /** For what the official client would hide. */
    async post(body, key = agent.key) {
      const response = await fetch(sluice.url + way.path, {
        method: 'POST',
        headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
        body:
          typeof body === 'string'
            ? body
            : JSON.stringify({ model: id, [way.field]: [QUESTION], stream: way.streams, ...body }),
      });
      return { status: response.status, headers: response.headers, text: await response.text() };
    },
    /** Oldest first. */
    records: async () =>
      (await admin.get(`/api/requests?agent=${agent.name}&limit=1000`)).items.toReversed(),
    spent: async () => (await admin.get(`/api/spend/agents/${agent.name}`)).month_micros,
    ran: () => upstream.calls.map(({ name }) => name),
    [Symbol.asyncDispose]: () => Promise.all([provider.stop(), upstream.stop()]),
  };
}

export const failureOf = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail')),
    (error) => error,
  );
