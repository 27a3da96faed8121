import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../../json/value.ts';
import { type Label, objectsIn, type Outlet, type Relay } from './dialect.ts';

export const RESPONSE_ID_PREFIX = 'resp_';

const LAST_EVENTS = new Set(['response.completed', 'response.incomplete', 'response.failed']);

/** Whether the item waits for a result from whoever made the request. */
export function isCall({ type, call_id: callId }: JsonObject): boolean {
  return type === 'function_call' || (!!callId && !textOrNothing(type)?.endsWith('_output'));
}

/** The provider's own id would open the response to every agent that shares its key. */
export function labelled(response: JsonObject, { runId, model, request }: Label): JsonObject {
  const previous = request.previous_response_id ?? null;
  return { ...response, id: RESPONSE_ID_PREFIX + runId, model, previous_response_id: previous };
}

export class ResponsesRelay implements Relay {
  readonly #outlet: Outlet;
  readonly #label: Label;
  readonly #holdsCalls: boolean;
  #sequence = 0;
  /** The items of all rounds that the caller has been told of. */
  readonly #output: JsonObject[] = [];
  /** For each round, the indexes of the reasoning that led to a call. */
  readonly #leadIns: (number | undefined)[][] = [];
  #isFirstRound = true;
  /** This round's items by the provider's index, each with its index in the joined stream. */
  #items = new Map<Json, { item: JsonObject; shownAt?: number }>();
  #reply: JsonObject | undefined;

  constructor(outlet: Outlet, label: Label, holdsCalls: boolean) {
    this.#outlet = outlet;
    this.#label = label;
    this.#holdsCalls = holdsCalls;
  }

  pass(event: JsonObject): boolean {
    const { type, response, item } = event;
    if (LAST_EVENTS.has(textOrNothing(type) ?? '')) {
      this.#reply = objectOrEmpty(response);
      return true;
    }
    if (isObject(response)) {
      if (this.#isFirstRound)
        this.#send({ ...event, response: labelled({ output: [], ...response }, this.#label) });
      return false;
    }
    if (type === 'response.output_item.added' && isObject(item)) {
      const shownAt = this.#holdsCalls && isCall(item) ? undefined : this.#output.length;
      this.#items.set(event.output_index ?? item.id ?? this.#items.size, { item, shownAt });
    }
    const entry = this.#entryFor(event);
    if (!entry) this.#send(event);
    else {
      if (isObject(item)) entry.item = item;
      if (entry.shownAt === undefined) return false;
      this.#output[entry.shownAt] = entry.item;
      const inFirstPart = textOrNothing(type)?.match(/^response\.(?:content_part|output_text)\./);
      this.#send({
        ...(inFirstPart && { content_index: 0 }),
        ...event,
        output_index: entry.shownAt,
      });
    }
    return false;
  }

  endRound(): JsonObject | undefined {
    const [reply, streamed] = [this.#reply, [...this.#items.values()]];
    this.#reply = undefined;
    this.#items = new Map();
    this.#isFirstRound = false;
    const leadIns = streamed.filter(
      ({ item }, at) => item.type === 'reasoning' && isCall(streamed[at + 1]?.item ?? {}),
    );
    this.#leadIns.push(leadIns.map(({ shownAt }) => shownAt));
    if (!reply) return undefined;
    const output = objectsIn(reply.output);
    if (output.length === 0) return { ...reply, output: streamed.map(({ item }) => item) };
    for (const [position, item] of output.entries()) {
      const shownAt = streamed[position]?.shownAt;
      if (shownAt !== undefined && this.#output[shownAt]?.type === item.type)
        this.#output[shownAt] = item;
      else if (streamed.length === 0 && !(this.#holdsCalls && isCall(item))) this.#showItem(item);
    }
    return reply;
  }

  show(reply: JsonObject, part: 'all' | 'calls'): void {
    if (this.#sequence === 0) {
      const begun = { ...reply, status: 'in_progress', output: [], usage: null };
      this.#send({ type: 'response.created', response: labelled(begun, this.#label) });
    }
    this.#isFirstRound = false;
    for (const item of objectsIn(reply.output))
      if (part === 'all' || isCall(item)) this.#showItem(item);
  }

  finish(reply: JsonObject): void {
    const type = `response.${textOrNothing(reply.status)}`;
    // OpenAI refuses reasoning that is sent back without its call, and only the last round's can come.
    const rounds = this.#output.some(isCall) ? this.#leadIns.slice(0, -1) : this.#leadIns;
    const stranded = new Set(rounds.flat());
    this.#send({
      type: LAST_EVENTS.has(type) ? type : 'response.completed',
      response: { ...reply, output: this.#output.filter((_, index) => !stranded.has(index)) },
    });
  }

  /** The API's event has the error's fields at the top, and its clients throw on `error`. */
  fail(error: JsonObject): void {
    this.#send({ ...error, type: 'error', error });
  }

  /** Some providers give no index, only the item's id. */
  #entryFor({ output_index: index, item_id: itemId, item }: JsonObject) {
    const key = index ?? itemId ?? objectOrEmpty(item).id;
    const isOfItem = key !== undefined || item !== undefined;
    return (
      this.#items.get(key ?? null) ?? (isOfItem ? [...this.#items.values()].at(-1) : undefined)
    );
  }

  #showItem(item: JsonObject): void {
    const index = this.#output.push(item) - 1;
    const send = (type: string, fields: JsonObject) =>
      this.#send({ type: `response.${type}`, output_index: index, ...fields });
    const about = { item_id: item.id };

    if (item.type === 'function_call') {
      send('output_item.added', { item: { ...item, status: 'in_progress', arguments: '' } });
      send('function_call_arguments.delta', { ...about, delta: item.arguments });
      send('function_call_arguments.done', {
        ...about,
        name: item.name,
        arguments: item.arguments,
      });
    } else if (item.type === 'message') {
      send('output_item.added', { item: { ...item, status: 'in_progress', content: [] } });
      for (const [position, part] of objectsIn(item.content).entries()) {
        const inPart = { ...about, content_index: position };
        const isText = part.type === 'output_text';
        send('content_part.added', { ...inPart, part: isText ? { ...part, text: '' } : part });
        if (isText) send('output_text.delta', { ...inPart, delta: part.text, logprobs: [] });
        if (isText) send('output_text.done', { ...inPart, text: part.text, logprobs: [] });
        send('content_part.done', { ...inPart, part });
      }
    } else send('output_item.added', { item });
    send('output_item.done', { item });
  }

  #send(event: JsonObject): void {
    const name = textOrNothing(event.type)?.match(/^[\w.-]+$/)?.[0];
    this.#outlet.send(JSON.stringify({ ...event, sequence_number: this.#sequence++ }), name);
  }
}
