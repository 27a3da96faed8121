// Lets many callers share one stdio server. The server sees only ids and progress tokens made
// here, so whatever it sends back belongs to exactly one caller, or to none.
import type { Readable, Writable } from 'node:stream';
import { parseJson } from '../core/json/parse.ts';
import { isObject, type Json, type JsonObject, objectOrEmpty } from '../core/json/value.ts';
import { lineReader, type LongLine, longLineNote } from './lines.ts';
import { collectIfDue } from './memory.ts';
import { type Emit, MAX_OUTPUT_LINE_BYTES } from './protocol.ts';

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };
/** The id of an answer, where it stands first or last, as every SDK puts it. */
const LEADING_ID = /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)/;
const TRAILING_ID = /[,{]\s*"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;

export interface Caller {
  progress?(notification: JsonObject): void;
  answer(response: JsonObject): void;
  answerTooLarge(bytes: number): void;
}

interface Pending {
  caller: Caller;
  id: Json | undefined;
  progressToken: Json | undefined;
}

export function progressTokenOf(request: JsonObject): Json | undefined {
  return objectOrEmpty(objectOrEmpty(request.params)._meta).progressToken;
}

export class Bridge {
  readonly #stdin: Writable;
  readonly #emit: Emit;
  readonly #pending = new Map<Json | undefined, Pending>();
  #lastId = 0;

  constructor(stdin: Writable, stdout: Readable, emit: Emit) {
    this.#stdin = stdin;
    this.#emit = emit;
    const lines = lineReader(
      MAX_MESSAGE_BYTES,
      (line) => this.#read(line),
      (line) => this.#readLong(line),
    );
    stdout.on('data', collectIfDue).on('data', lines.write).on('end', lines.end);
  }

  /** Whether the server has stopped reading what it is sent. */
  get isBackedUp(): boolean {
    return this.#stdin.writableLength > MAX_MESSAGE_BYTES;
  }

  /** @returns what the server says of itself, or nothing if it refuses */
  async initialize(params: JsonObject): Promise<JsonObject | undefined> {
    const { result, error } = await new Promise<JsonObject>((answer) => {
      const request = { jsonrpc: '2.0', id: 0, method: 'initialize', params };
      this.request(request, { answer, answerTooLarge: () => answer({}) });
    });
    if (error) this.#print(JSON.stringify(error));
    if (!isObject(result)) return undefined;
    this.#write({ jsonrpc: '2.0', method: 'notifications/initialized' });
    return result;
  }

  /** @returns a function that cancels the request, unless it has been answered */
  request(request: JsonObject, caller: Caller): () => void {
    const id = ++this.#lastId;
    const progressToken = progressTokenOf(request);
    this.#pending.set(id, { caller, id: request.id, progressToken });
    const sent: JsonObject = { ...request, id };
    if (progressToken !== undefined) {
      const params = objectOrEmpty(request.params);
      sent.params = { ...params, _meta: { ...objectOrEmpty(params._meta), progressToken: id } };
    }
    this.#write(sent);
    return () => {
      if (!this.#pending.delete(id)) return;
      this.#write({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    };
  }

  #read(line: string): void {
    const messages = messagesIn(line);
    if (messages.length === 0) this.#print(line);
    for (const message of messages) {
      if (message.method === undefined) this.#deliver(message);
      else if (message.id === undefined) this.#notice(message);
      else this.#answerServer(message);
    }
  }

  #readLong({ bytes, head, tail }: LongLine): void {
    const id = Number((LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1]);
    this.#take(id)?.caller.answerTooLarge(bytes);
    this.#print(longLineNote(bytes));
  }

  #deliver(response: JsonObject): void {
    const pending = this.#take(response.id);
    pending?.caller.answer({ ...response, id: pending.id });
  }

  /** Logs and resource updates name no request, so they could be about any caller's. */
  #notice(notification: JsonObject): void {
    const { method } = notification;
    if (method === 'notifications/tools/list_changed') this.#emit({ type: 'tools_changed' });
    if (method !== 'notifications/progress') return;
    const params = objectOrEmpty(notification.params);
    const { caller, progressToken } = this.#pending.get(params.progressToken) ?? {};
    caller?.progress?.({ ...notification, params: { ...params, progressToken } });
  }

  /** Nor does a question, so no caller is asked. */
  #answerServer({ id, method }: JsonObject): void {
    const answer = method === 'ping' ? { result: {} } : { error: METHOD_NOT_FOUND };
    if (!this.isBackedUp) this.#write({ jsonrpc: '2.0', id, ...answer });
  }

  #take(id: Json | undefined): Pending | undefined {
    const pending = this.#pending.get(id);
    this.#pending.delete(id);
    return pending;
  }

  #write(message: JsonObject): void {
    this.#stdin.write(`${JSON.stringify(message)}\n`);
  }

  #print(line: string): void {
    const bytes = Buffer.byteLength(line);
    this.#emit({
      type: 'output',
      line: bytes > MAX_OUTPUT_LINE_BYTES ? longLineNote(bytes) : line,
    });
  }
}

/** None for a banner, or for a log line that happens to be JSON. */
export function messagesIn(text: string): JsonObject[] {
  try {
    const parsed = parseJson(text);
    return (Array.isArray(parsed) ? parsed : [parsed]).filter(
      (item): item is JsonObject => isObject(item) && item.jsonrpc === '2.0',
    );
  } catch {
    return [];
  }
}
