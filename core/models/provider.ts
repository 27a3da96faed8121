import { finished } from 'node:stream/promises';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import getRawBody from 'raw-body';
import { type Dispatcher, request } from 'undici';
import { parseJson } from '../json/parse.ts';
import { isObject, type JsonObject, objectOrEmpty, textOrNothing } from '../json/value.ts';
import type { Outbound } from '../outbound/outbound.ts';
import { networkFailure } from '../upstream/failure.ts';
import { Mask } from '../vault/mask.ts';
import { ModelError } from './error.ts';

/** As long as OpenAI's own clients wait. */
const SILENCE_MS = 600_000;
const TEST_TIMEOUT_MS = 30_000;
const MAX_REPLY_BYTES = 32 * 1024 * 1024;
const MAX_STREAM_BYTES = 256 * 1024 * 1024;
/** Reading on after the last event keeps the connection for the next request. */
const LAST_BYTES_MS = 1_000;
const MAX_QUOTED_LENGTH = 500;
const RETRY_HEADERS = ['retry-after', 'retry-after-ms'];

export const DONE = '[DONE]';

export type Reply = Dispatcher.ResponseData;

interface EventReader {
  /** @returns whether that was the last event */
  take(event: JsonObject): boolean;
  /** @returns a promise only while it can take no more */
  drained(): Promise<unknown> | undefined;
}

/** One OpenAI-compatible API. All that it returns has its key masked. */
export class Provider {
  readonly key: string | undefined;
  readonly #outbound: Outbound;
  readonly #baseUrl: string;
  readonly #mask: Mask;

  constructor(outbound: Outbound, baseUrl: string, key: string | undefined) {
    this.key = key;
    this.#outbound = outbound;
    this.#baseUrl = baseUrl;
    this.#mask = new Mask(key ? [key] : []);
  }

  /** OpenAI's newer models refuse the older name, and many other providers know no other. */
  get chatLimitField(): string {
    const isOpenAi = /(?:^|\.)(?:openai|azure)\.com$/.test(new URL(this.#baseUrl).hostname);
    return isOpenAi ? 'max_completion_tokens' : 'max_tokens';
  }

  /** Resolves once the provider has accepted the request. */
  async post(path: string, json: Buffer | string, signal: AbortSignal): Promise<Reply> {
    const reply = await request(`${this.#baseUrl}/${path}`, {
      dispatcher: this.#outbound.dispatcher('admin'),
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...(this.key && { authorization: `Bearer ${this.key}` }),
      },
      body: json,
      signal,
      headersTimeout: SILENCE_MS,
      bodyTimeout: SILENCE_MS,
    }).catch((error: Error) => {
      throw failureOf(error, signal);
    });
    if (reply.statusCode < 300) return reply;
    throw this.#refusalIn(reply, await textOf(reply, signal));
  }

  async whole(reply: Reply, signal: AbortSignal): Promise<JsonObject> {
    return this.#read(await textOf(reply, signal));
  }

  /**
   * Hands on each event in the turn that brought it. Iterators would cost several promises an
   * event, which with hundreds of streams is most of the garbage.
   * @returns whether the stream ended with `[DONE]`
   */
  async follow({ body }: Reply, signal: AbortSignal, reader: EventReader): Promise<boolean> {
    const { promise: ended, resolve, reject } = Promise.withResolvers<boolean>();
    let isOver = false;
    const parser = createParser({
      onEvent: ({ data }) => {
        if (isOver || !data) return;
        isOver = data === DONE || reader.take(this.#read(data));
        if (isOver) resolve(data === DONE);
      },
    });
    const decoder = new StringDecoder();
    let size = 0;
    finished(body).then(() => resolve(false), reject);
    body.on('data', (bytes: Buffer) => {
      if (isOver) return;
      try {
        if ((size += bytes.length) > MAX_STREAM_BYTES) throw tooLarge(MAX_STREAM_BYTES);
        parser.feed(decoder.write(bytes));
      } catch (error) {
        isOver = true;
        return reject(error);
      }
      const drained = isOver ? undefined : reader.drained();
      if (!drained) return;
      body.pause();
      void drained.then(() => body.resume());
    });
    try {
      return await ended;
    } catch (error) {
      body.destroy();
      throw failureOf(error as Error, signal);
    } finally {
      if (!body.destroyed) setTimeout(() => body.destroy(), LAST_BYTES_MS).unref();
    }
  }

  async test(model: string): Promise<{ reportsUsage: boolean }> {
    const signal = AbortSignal.timeout(TEST_TIMEOUT_MS);
    const messages = [{ role: 'user', content: 'Say OK.' }];
    const json = JSON.stringify({ model, messages, [this.chatLimitField]: 16 });
    const reply = await this.whole(await this.post('chat/completions', json, signal), signal);
    if (!Array.isArray(reply.choices)) throw notThisApi();
    return { reportsUsage: isObject(reply.usage) };
  }

  /** Some providers report an error with status 200, and in a stream all do. */
  #read(text: string): JsonObject {
    const value = this.#parse(text);
    if (!value) throw notThisApi();
    const isFailedResponse = value.object === 'response';
    if (value.type === 'error' && !value.error) throw providerError(502, value);
    if (value.error && !isFailedResponse) throw providerError(502, errorIn(value));
    return value;
  }

  #parse(text: string): JsonObject | undefined {
    try {
      const value = parseJson(text);
      // Google's errors come in an array.
      const object = Array.isArray(value) ? value[0] : value;
      if (!isObject(object)) return undefined;
      // With no escapes, every string stands in the text as it is, and one search covers them all.
      const isClean = !text.includes('\\') && this.#mask.text(text) === text;
      return isClean ? object : this.#mask.json(object);
    } catch {
      return undefined;
    }
  }

  #refusalIn({ statusCode, headers }: Reply, text: string): ModelError {
    if (statusCode < 400)
      return ModelError.badReply("The model's address redirects, and Sluice follows no redirect.");
    const value = this.#parse(text);
    const quoted = this.#mask.text(text).slice(0, MAX_QUOTED_LENGTH).trim();
    const error = providerError(statusCode, value ? errorIn(value) : {}, quoted);
    for (const name of RETRY_HEADERS) {
      const wait = String(headers[name]);
      if (/^[\d.]{1,7}$/.test(wait)) error.headers[name] = wait;
    }
    return error;
  }
}

export function isEventStream({ headers }: Reply): boolean {
  return String(headers['content-type']).startsWith('text/event-stream');
}

export function notThisApi(): ModelError {
  return ModelError.badReply("The provider's answer is not in the form of OpenAI's API.");
}

function errorIn(value: JsonObject): JsonObject {
  return typeof value.error === 'string'
    ? { message: value.error }
    : objectOrEmpty(value.error ?? value);
}

function providerError(status: number, provided: JsonObject, quoted = ''): ModelError {
  const reason =
    status === 502 && !quoted
      ? 'The provider reported an error.'
      : `The provider answered with HTTP ${status}.`;
  const message = textOrNothing(provided.message) ?? `${reason} ${quoted}`.trim();
  return new ModelError(status, 'upstream_error', message, { reason, provided });
}

async function textOf({ body }: Reply, signal: AbortSignal): Promise<string> {
  try {
    return new TextDecoder().decode(await getRawBody(body, { limit: MAX_REPLY_BYTES }));
  } catch (error) {
    body.on('error', () => {}).destroy();
    const { type } = error as { type?: string };
    throw type === 'entity.too.large'
      ? tooLarge(MAX_REPLY_BYTES)
      : failureOf(error as Error, signal);
  }
}

function tooLarge(bytes: number): ModelError {
  const message = `The provider's answer is larger than ${bytes / 1024 / 1024} MiB.`;
  return new ModelError(502, 'result_too_large', message);
}

function failureOf(error: Error & { code?: string }, signal: AbortSignal): ModelError {
  if (error instanceof ModelError) return error;
  if (error.name === 'TimeoutError' || /^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/.test(error.code ?? ''))
    return new ModelError(504, 'upstream_timeout', 'The provider did not answer in time.');
  if (signal.aborted) return ModelError.cancelled();
  const wasConnected = /^(?:UND_ERR_(?:SOCKET|RES_)|ECONNRESET|EPIPE)/.test(error.code ?? '');
  return ModelError.badReply(
    wasConnected
      ? 'The connection to the provider was lost before its answer was complete.'
      : `The provider cannot be reached. ${networkFailure(error, false).message}`,
  );
}
