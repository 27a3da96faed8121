// All that the loop must know of an API. It treats messages and replies as opaque otherwise.
import { isObject, type Json, type JsonObject } from '../../json/value.ts';
import { newId } from '../../storage/ids.ts';
import type { Tokens } from '../model.ts';
import type { Provider } from '../provider.ts';

/** A call that a model asks for. */
export type ModelCall = {
  id: string;
  /** Only a function call has one. */
  name?: string;
  arguments: string;
  /** Where it stands in its reply. */
  position: number;
};

export interface Reading {
  /** What the reply adds to the conversation. */
  items: JsonObject[];
  calls: ModelCall[];
  /** A reply that was cut off may end in half a call. */
  ending: 'whole' | 'cut' | 'failed';
}

/** A fragment of streamed text, and where in its event it stands. */
export interface Piece {
  /** Names the text that it continues. */
  of: string;
  holder: JsonObject;
  field: string;
}

/** What all the events and the reply of one request are labelled with. */
export interface Label {
  runId: string;
  model: string;
  /** The caller's own request. */
  request: JsonObject;
}

/** The caller's end of an event stream. */
export interface Outlet {
  send(data: string, name?: string): void;
  /** @returns a promise only while the caller is behind with reading */
  drained(): Promise<unknown> | undefined;
  keepAlive(): void;
}

/** Joins the streams of all rounds into one. The end of an answer waits for `finish`. */
export interface Relay {
  /** @returns whether that was the round's last event */
  pass(event: JsonObject): boolean;
  /** @returns the reply that the round's events add up to, unless they stopped short */
  endRound(sawDone: boolean): JsonObject | undefined;
  /** Streams what did not come as events, or was held back. */
  show(reply: JsonObject, part: 'all' | 'calls'): void;
  finish(reply: JsonObject): void;
  fail(error: JsonObject): void;
}

export interface Dialect {
  path: 'chat/completions' | 'responses';
  historyField: 'messages' | 'input';
  /** Those that limit the output. */
  limitFields: string[];
  limitFieldFor(provider: Provider): string;
  /** What a provider needs in order to stream, and to report usage as it does. */
  streamingFields(request: JsonObject): JsonObject;
  historyOf(request: JsonObject): Json[];
  offer(name: string, description: Json | undefined, parameters: Json): JsonObject;

  /** @returns nothing if it is not a reply of this API */
  read(reply: JsonObject): Reading | undefined;
  tokensIn(usage: JsonObject): Partial<Record<keyof Tokens, Json>>;
  piecesOf(event: JsonObject): Piece[];
  /** The reply with only these of its calls, under the ids and arguments that they now have. */
  withCalls(reply: JsonObject, calls: ModelCall[]): JsonObject;
  /** A reply of Sluice's own. */
  saying(text: string, label: Label): JsonObject;
  labelled(reply: JsonObject, label: Label): JsonObject;
  relay(outlet: Outlet, label: Label, holdsCalls: boolean): Relay;

  result(callId: string, text: string): JsonObject;
  /** The ids of the calls that an item of a conversation makes or answers. */
  callIdsIn(item: JsonObject): string[];
  /** @returns nothing if the item is not a call's result */
  readdressed(item: JsonObject, callId: string): JsonObject | undefined;
  /** Whether it is model output that can stand before a call, as an item of its own. */
  leadsToCall(item: JsonObject): boolean;
}

export function objectsIn(value: Json | undefined): JsonObject[] {
  return Array.isArray(value) ? value.filter(isObject) : [];
}

/** Not every provider gives a call an id, or its arguments as text. */
export function modelCall(
  id: Json | undefined,
  { name, arguments: args = '' }: JsonObject,
  position: number,
): ModelCall {
  return {
    id: typeof id === 'string' && id ? id : `call_${newId()}`,
    name: typeof name === 'string' ? name : undefined,
    arguments: typeof args === 'string' ? args : JSON.stringify(args),
    position,
  };
}

export function unixTime(): number {
  return Math.floor(Date.now() / 1000);
}
