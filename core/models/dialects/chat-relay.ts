import { isObject, type Json, type JsonObject, objectOrEmpty } from '../../json/value.ts';
import { DONE } from '../provider.ts';
import { type Label, objectsIn, type Outlet, type Relay, unixTime } from './dialect.ts';

/** Sent whole, where all other text comes in fragments. */
const WHOLE_FIELDS = new Set(['role', 'id', 'type', 'name']);

interface Choice {
  fields: JsonObject;
  message: JsonObject;
  calls: Map<Json, JsonObject>;
}

export class ChatRelay implements Relay {
  readonly #outlet: Outlet;
  readonly #label: Label;
  readonly #holdsCalls: boolean;
  #head: JsonObject | undefined;
  /** The indexes of the choices whose role has been sent. */
  readonly #begun = new Set<Json>();
  #text: 'none' | 'flowing' | 'from an earlier round' = 'none';
  #fields: JsonObject = {};
  #choices = new Map<Json, Choice>();

  constructor(outlet: Outlet, label: Label, holdsCalls: boolean) {
    this.#outlet = outlet;
    this.#label = label;
    this.#holdsCalls = holdsCalls;
  }

  pass({ choices: given, usage, ...fields }: JsonObject): boolean {
    this.#fields = { ...this.#fields, ...fields, ...(usage && { usage }) };
    const choices = objectsIn(given);
    const shown = choices.flatMap((choice) => {
      this.#assemble(choice);
      const { tool_calls: calls, ...rest } = objectOrEmpty(choice.delta);
      const delta = this.#holdsCalls ? rest : { ...rest, tool_calls: calls };
      const isSpent = (choice.finish_reason ?? calls) && !Object.values(delta).some(Boolean);
      return isSpent ? [] : [this.#continuing(choice, delta)];
    });
    if (shown.length > 0 || (choices.length === 0 && !usage)) this.#send(fields, shown);
    return false;
  }

  endRound(sawDone: boolean): JsonObject | undefined {
    const choices = [...this.#choices].map(([index, { fields, message, calls }]) => ({
      finish_reason: sawDone ? 'stop' : undefined,
      ...fields,
      index,
      message: {
        content: null,
        ...message,
        role: 'assistant',
        tool_calls: calls.size > 0 ? [...calls.values()] : undefined,
      },
    }));
    const reply = { ...this.#fields, object: 'chat.completion', choices };
    this.#fields = {};
    this.#choices = new Map();
    this.#endText();
    return choices.length > 0 && choices.every((choice) => choice.finish_reason)
      ? reply
      : undefined;
  }

  show({ id, created, choices }: JsonObject, part: 'all' | 'calls'): void {
    for (const { index, message } of objectsIn(choices)) {
      const { tool_calls: made, ...said } = objectOrEmpty(message);
      const calls = objectsIn(made).map((call, position) => ({ ...call, index: position }));
      if (part === 'calls' && calls.length === 0) continue;
      const delta = { ...(part === 'all' && said), ...(calls.length > 0 && { tool_calls: calls }) };
      this.#send({ id, created }, [this.#continuing({ index }, delta)]);
    }
    this.#endText();
  }

  finish({ choices, usage, ...fields }: JsonObject): void {
    const closings = objectsIn(choices).map((choice) => ({
      ...this.#continuing({ ...choice, message: undefined }, {}),
      finish_reason: choice.finish_reason,
    }));
    this.#send(fields, closings);
    if (usage && objectOrEmpty(this.#label.request.stream_options).include_usage === true)
      this.#send({ ...fields, usage }, []);
    this.#outlet.send(DONE);
  }

  fail(error: JsonObject): void {
    this.#outlet.send(JSON.stringify({ error }));
  }

  #assemble({ index = 0, delta, logprobs: _, ...fields }: JsonObject): void {
    const choice: Choice = this.#choices.get(index) ?? {
      fields: {},
      message: {},
      calls: new Map(),
    };
    this.#choices.set(index, choice);
    for (const [field, value] of Object.entries(fields))
      if (value !== null) choice.fields[field] = value;
    const { tool_calls: calls, ...said } = objectOrEmpty(delta);
    append(choice.message, said);
    for (const { index: position, ...fragment } of objectsIn(calls)) {
      // Some providers number no call, and send each one whole.
      const key = position ?? choice.calls.size - (fragment.id ? 0 : 1);
      choice.calls.set(key, append(choice.calls.get(key) ?? {}, fragment));
    }
  }

  /** One role for each choice, and a blank line between the texts of two rounds. */
  #continuing(choice: JsonObject, delta: JsonObject): JsonObject {
    const index = choice.index ?? 0;
    const role = this.#begun.has(index) ? undefined : 'assistant';
    this.#begun.add(index);
    let { content } = delta;
    if (content && typeof content === 'string') {
      if (this.#text === 'from an earlier round') content = `\n\n${content}`;
      this.#text = 'flowing';
    }
    return { ...choice, index, delta: { ...delta, role, content }, finish_reason: null };
  }

  #endText(): void {
    if (this.#text === 'flowing') this.#text = 'from an earlier round';
  }

  #send(fields: JsonObject, choices: JsonObject[]): void {
    this.#head ??= {
      id: fields.id || `chatcmpl-${this.#label.runId}`,
      object: 'chat.completion.chunk',
      created: fields.created || unixTime(),
      model: this.#label.model,
    };
    this.#outlet.send(JSON.stringify({ ...fields, ...this.#head, choices }));
  }
}

function append(whole: JsonObject, fragment: JsonObject): JsonObject {
  for (const [field, more] of Object.entries(fragment)) {
    if (field === '__proto__' || more === null) continue;
    const had = Object.hasOwn(whole, field) ? whole[field] : undefined;
    if (WHOLE_FIELDS.has(field)) whole[field] = had || more;
    else if (typeof had === 'string' && typeof more === 'string') whole[field] = had + more;
    else if (Array.isArray(more)) whole[field] = extended(had, more);
    else whole[field] = isObject(more) ? append(objectOrEmpty(had), more) : more;
  }
  return whole;
}

function extended(had: Json | undefined, more: Json[]): Json[] {
  const list = Array.isArray(had) ? had : [];
  for (const item of more) list.push(item);
  return list;
}
