import { isObject, type JsonObject, objectOrEmpty } from '../../json/value.ts';
import { ChatRelay } from './chat-relay.ts';
import { type Dialect, modelCall, objectsIn, type Piece, unixTime } from './dialect.ts';

export const chat: Dialect = {
  path: 'chat/completions',
  historyField: 'messages',
  limitFields: ['max_completion_tokens', 'max_tokens'],
  limitFieldFor: (provider) => provider.chatLimitField,
  streamingFields: (request) => ({
    stream: true,
    stream_options: { ...objectOrEmpty(request.stream_options), include_usage: true },
  }),
  historyOf: ({ messages }) => (Array.isArray(messages) ? messages : []),
  offer: (name, description, parameters) => ({
    type: 'function',
    function: { name, description, parameters },
  }),

  read(reply) {
    const [choice] = objectsIn(reply.choices);
    if (!isObject(choice?.message)) return undefined;
    const isCut = choice.finish_reason === 'length' || choice.finish_reason === 'content_filter';
    return {
      items: [{ role: 'assistant', ...choice.message }],
      calls: objectsIn(choice.message.tool_calls).map((call, position) =>
        modelCall(call.id, objectOrEmpty(call.function), position),
      ),
      ending: choice.finish_reason === 'error' ? 'failed' : isCut ? 'cut' : 'whole',
    };
  },
  tokensIn: (usage) => ({ input: usage.prompt_tokens, output: usage.completion_tokens }),
  piecesOf: (chunk) =>
    objectsIn(chunk.choices).flatMap(({ index, delta }) => [
      ...textsIn(objectOrEmpty(delta), JSON.stringify(index)),
      ...objectsIn(objectOrEmpty(delta).tool_calls).flatMap((call) =>
        textsIn(objectOrEmpty(call.function), JSON.stringify([index, call.index])),
      ),
    ]),

  withCalls(reply, calls) {
    const [choice = {}] = objectsIn(reply.choices);
    const message = objectOrEmpty(choice.message);
    const made = objectsIn(message.tool_calls);
    if (made.length === 0) return reply;
    const kept = calls.map(({ id, arguments: args, position }) => {
      const call = made[position] ?? {};
      if (!isObject(call.function)) return { ...call, id };
      return { type: 'function', ...call, id, function: { ...call.function, arguments: args } };
    });
    const hasCalls = kept.length > 0;
    const isWhole = choice.finish_reason === 'stop' || choice.finish_reason === 'tool_calls';
    const changed = {
      ...choice,
      message: { ...message, tool_calls: hasCalls ? kept : undefined },
      finish_reason: isWhole ? (hasCalls ? 'tool_calls' : 'stop') : choice.finish_reason,
    };
    return { ...reply, choices: [changed] };
  },
  saying: (content, { runId }) => ({
    id: `chatcmpl-${runId}`,
    object: 'chat.completion',
    created: unixTime(),
    choices: [
      {
        index: 0,
        message: { role: 'assistant', content, refusal: null },
        logprobs: null,
        finish_reason: 'stop',
      },
    ],
  }),
  labelled: (reply, { model }) => ({ ...reply, model }),
  relay: (outlet, label, holdsCalls) => new ChatRelay(outlet, label, holdsCalls),

  result: (callId, content) => ({ role: 'tool', tool_call_id: callId, content }),
  callIdsIn: (message) =>
    [message.tool_call_id, ...objectsIn(message.tool_calls).map(({ id }) => id)].filter(
      (id) => typeof id === 'string',
    ),
  readdressed: (message, callId) =>
    message.role === 'tool' ? { ...message, tool_call_id: callId } : undefined,
  leadsToCall: () => false,
};

function textsIn(holder: JsonObject, of: string): Piece[] {
  return Object.keys(holder)
    .filter((field) => field !== 'role' && typeof holder[field] === 'string' && holder[field])
    .map((field) => ({ of: `${of} ${field}`, holder, field }));
}
