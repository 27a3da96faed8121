// Lets many callers share one stdio server. The server sees only ids and progress tokens made
// here, so whatever it sends back belongs to exactly one caller, or to none.
import type { Readable, Writable } from 'node:stream';
import { parseJson } from '../core/json/parse.ts';
import { isObject, type Json, type JsonObject, objectOrEmpty } from '../core/json/value.ts';
import { Audience } from './audience.ts';
import { answeredId, resultIn } from './edges.ts';
import { lineReader, type LongLine, longLineNote, outputOf } from './lines.ts';
import { collectIfDue } from './memory.ts';
import type { Emit } from './protocol.ts';

export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
export const METHOD_NOT_FOUND = { code: -32601, message: 'Method not found' };
const UNANSWERED = { code: -32603, message: 'The caller has gone' };
const NO_SINGLE_CALLER = {
  code: -32603,
  message: 'This server is shared, and Sluice cannot tell whose call this request is for',
};
const CALLS = new Set<unknown>([
  'tools/call',
  'prompts/get',
  'resources/read',
  'completion/complete',
]);
/** Not roots, which a server keeps and would use for the next caller. */
const QUESTIONS = new Set<unknown>(['elicitation/create', 'sampling/createMessage']);
const MAX_OPEN_QUESTIONS = 16;
/** A shorter line costs less to parse than to send in parts. */
const LARGE_BYTES = 16 * 1024;

export interface Caller {
  /** Empty if nothing says who it is. It then gets none of the server's questions and logs. */
  session: string;
  /** Gets what the server sends before its answer. */
  hear(message: JsonObject): void;
  answer(response: JsonObject): void;
  /** Takes a large answer as the parts of its text, in place of `answer`. */
  answerAsText?(parts: Buffer[]): void;
  answerTooLarge(bytes: number): void;
}

interface Pending {
  session: string;
  caller: Caller;
  id: Json | undefined;
  progressToken: Json | undefined;
  /** The ids, as JSON text, of the server's questions that this caller has yet to answer. */
  questions?: Map<string, Json | undefined>;
}

/** The requests in which a server runs code for a caller, as opposed to listing what it has. */
export function isCall({ method }: JsonObject): boolean {
  return CALLS.has(method);
}

function progressTokenOf(request: JsonObject): Json | undefined {
  return objectOrEmpty(objectOrEmpty(request.params)._meta).progressToken;
}

export class Bridge {
  readonly #stdin: Writable;
  readonly #emit: Emit;
  readonly #pending = new Map<Json | undefined, Pending>();
  readonly #audience = new Audience<Pending>();
  readonly #asked = new Map<string, Pending>();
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

  /** A request of the runner's own. @returns the whole response */
  askForItself(method: string, params: JsonObject): Promise<JsonObject> {
    return new Promise((answer) => {
      const caller = { session: '', hear() {}, answer, answerTooLarge: () => answer({}) };
      this.request({ jsonrpc: '2.0', id: 0, method, params }, caller);
    });
  }

  notify(method: string, params?: JsonObject): void {
    this.#write({ jsonrpc: '2.0', method, params });
  }

  /** @returns a function that cancels the request, unless it has been answered */
  request(request: JsonObject, caller: Caller): () => void {
    const id = ++this.#lastId;
    const progressToken = progressTokenOf(request);
    const pending = { session: caller.session, caller, id: request.id, progressToken };
    this.#pending.set(id, pending);
    if (isCall(request) && caller.session) this.#audience.enter(pending);
    const sent: JsonObject = { ...request, id };
    if (progressToken !== undefined) {
      const params = objectOrEmpty(request.params);
      sent.params = { ...params, _meta: { ...objectOrEmpty(params._meta), progressToken: id } };
    }
    this.#write(sent);
    return () => {
      if (this.#take(id, 'abandoned')) this.notify('notifications/cancelled', { requestId: id });
    };
  }

  /** Passes on a caller's answer, if the question was put to that caller. */
  reply(session: string, answer: JsonObject): void {
    const key = JSON.stringify(answer.id);
    if (this.#asked.get(key)?.session !== session) return;
    this.#closeQuestion(key);
    this.#write(answer);
  }

  #read(bytes: Buffer): void {
    if (bytes.length >= LARGE_BYTES && this.#deliverAsText(bytes)) return;
    const line = bytes.toString();
    const messages = messagesIn(line);
    if (messages.length === 0) this.#emit(outputOf(line));
    for (const message of messages) {
      if (message.method === undefined) this.#deliver(message);
      else if (message.id === undefined) this.#notice(message);
      else this.#ask(message);
    }
  }

  #readLong({ bytes, head, tail }: LongLine): void {
    this.#take(answeredId(head, tail))?.caller.answerTooLarge(bytes);
    this.#emit(outputOf(longLineNote(bytes)));
  }

  #deliver(response: JsonObject): void {
    const pending = this.#take(response.id);
    pending?.caller.answer({ ...response, id: pending.id });
  }

  #deliverAsText(line: Buffer): boolean {
    const result = resultIn(line);
    const pending = this.#pending.get(result?.id);
    if (!result || !pending?.caller.answerAsText) return false;
    const id = Buffer.from(JSON.stringify(pending.id));
    this.#take(result.id);
    pending.caller.answerAsText([result.before, id, result.after]);
    return true;
  }

  #notice(notification: JsonObject): void {
    const { method } = notification;
    const params = objectOrEmpty(notification.params);
    if (method === 'notifications/tools/list_changed') this.#emit({ type: 'tools_changed' });
    if (method === 'notifications/message') this.#audience.forLog()?.caller.hear(notification);
    if (method === 'notifications/cancelled')
      this.#closeQuestion(JSON.stringify(params.requestId))?.caller.hear(notification);
    if (method !== 'notifications/progress') return;
    const { caller, progressToken } = this.#pending.get(params.progressToken) ?? {};
    if (progressToken !== undefined)
      caller?.hear({ ...notification, params: { ...params, progressToken } });
  }

  #ask(question: JsonObject): void {
    const { id, method } = question;
    if (method === 'ping') return this.#answerServer(id, { result: {} });
    if (!QUESTIONS.has(method)) return this.#answerServer(id, { error: METHOD_NOT_FOUND });
    const pending = this.#audience.forQuestion();
    if (!pending || this.#asked.size >= MAX_OPEN_QUESTIONS)
      return this.#answerServer(id, { error: NO_SINGLE_CALLER });
    const key = JSON.stringify(id);
    (pending.questions ??= new Map()).set(key, id);
    this.#asked.set(key, pending);
    pending.caller.hear(question);
  }

  #closeQuestion(key: string): Pending | undefined {
    const pending = this.#asked.get(key);
    this.#asked.delete(key);
    pending?.questions?.delete(key);
    return pending;
  }

  #answerServer(id: Json | undefined, answer: JsonObject): void {
    if (!this.isBackedUp) this.#write({ jsonrpc: '2.0', id, ...answer });
  }

  #take(id: Json | undefined, how: 'answered' | 'abandoned' = 'answered'): Pending | undefined {
    const pending = this.#pending.get(id);
    if (!pending) return undefined;
    this.#pending.delete(id);
    this.#audience.leave(pending, how);
    for (const [key, questionId] of pending.questions ?? []) {
      this.#closeQuestion(key);
      this.#answerServer(questionId, { error: UNANSWERED });
    }
    return pending;
  }

  #write(message: JsonObject): void {
    this.#stdin.write(`${JSON.stringify(message)}\n`);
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
