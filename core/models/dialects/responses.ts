import type { JsonObject } from '../../json/value.ts';
import { newId } from '../../storage/ids.ts';
import { type Dialect, modelCall, objectsIn, unixTime } from './dialect.ts';
import { isCall, labelled, ResponsesRelay } from './responses-relay.ts';

export const responses: Dialect = {
  path: 'responses',
  historyField: 'input',
  limitFields: ['max_output_tokens'],
  limitFieldFor: () => 'max_output_tokens',
  streamingFields: (request) => ({ stream: true, stream_options: request.stream_options }),
  historyOf: ({ input }) =>
    typeof input === 'string'
      ? [{ role: 'user', content: input }]
      : Array.isArray(input)
        ? input
        : [],
  // Here a function is strict unless it says otherwise, and few MCP schemas qualify.
  offer: (name, description, parameters) => ({
    type: 'function',
    name,
    description,
    parameters,
    strict: false,
  }),

  read({ output, status }) {
    if (!Array.isArray(output) && status !== 'failed') return undefined;
    const items = objectsIn(output);
    return {
      items,
      calls: items.flatMap((item, position) =>
        isCall(item) ? modelCall(item.call_id, isFunctionCall(item) ? item : {}, position) : [],
      ),
      ending: status === 'failed' ? 'failed' : status === 'incomplete' ? 'cut' : 'whole',
    };
  },
  tokensIn: (usage) => ({ input: usage.input_tokens, output: usage.output_tokens }),
  piecesOf(event) {
    if (typeof event.delta !== 'string' || !event.delta) return [];
    const of = JSON.stringify([event.type, event.output_index, event.content_index]);
    return [{ of, holder: event, field: 'delta' }];
  },

  withCalls(reply, calls) {
    const kept = new Map(calls.map((call) => [call.position, call]));
    const output = objectsIn(reply.output).flatMap((item, position): JsonObject[] => {
      if (!isCall(item)) return [item];
      const call = kept.get(position);
      if (!call) return [];
      const args = isFunctionCall(item) ? call.arguments : item.arguments;
      return [{ ...item, call_id: call.id, arguments: args }];
    });
    return { ...reply, output };
  },
  saying: (text) => ({
    object: 'response',
    created_at: unixTime(),
    status: 'completed',
    error: null,
    incomplete_details: null,
    output: [
      {
        type: 'message',
        id: `msg_${newId()}`,
        role: 'assistant',
        status: 'completed',
        content: [{ type: 'output_text', text, annotations: [] }],
      },
    ],
  }),
  labelled,
  relay: (outlet, label, holdsCalls) => new ResponsesRelay(outlet, label, holdsCalls),

  result: (callId, output) => ({ type: 'function_call_output', call_id: callId, output }),
  callIdsIn: (item) => [item.call_id].filter((id) => typeof id === 'string'),
  readdressed: (item, callId) => (isCall(item) ? undefined : { ...item, call_id: callId }),
  leadsToCall: ({ type, role }) =>
    role === 'assistant' || type === 'reasoning' || type === 'item_reference',
};

function isFunctionCall(item: JsonObject): boolean {
  return item.type === 'function_call';
}
