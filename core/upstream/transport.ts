import type { Eventually } from '../eventually.ts';
import { NestingError, parseJson } from '../json/parse.ts';
import { parseInSlices } from '../json/parse-in-slices.ts';
import { isObject, type Json, type JsonObject } from '../json/value.ts';
import type { Endpoint, Exchange } from './exchange.ts';
import { type HttpReply, UpstreamFailure } from './failure.ts';

export type TransportName = 'http' | 'sse';

export interface Delivery {
  exchange: Exchange;
  /** Rejects with an `UpstreamFailure` once it is clear that no answer will come. */
  outcome: Promise<void>;
  /** Set once nobody waits for the answer any more. */
  isSettled?: boolean;
  /** Set once the answer is being fetched on further connections. */
  resumption?: AbortController;
}

/** The stream on which a legacy server says what it was not asked. */
export interface SessionStream {
  /** Whether the server refused it because another connection has it. */
  isTaken?: boolean;
  /** Never rejects, and does not wait long for a server that offers no such stream. */
  opened: Promise<unknown>;
  /** Rejects if the server was lost. */
  ended: Promise<HttpReply | void>;
}

/** How messages travel. The session above it is the same for both. */
export interface Transport {
  readonly name: TransportName;
  /** Of Streamable HTTP, if the server gave one. */
  sessionId?: string;
  /** Resolves once messages can be sent. */
  open(timeoutMs: number): Promise<void>;
  send(message: JsonObject, headers: Record<string, string>): Delivery;
  /** Opens the stream unless it is open. */
  listen(): SessionStream;
  close(endsAtServer: boolean): void;
}

/** What a transport needs from its session. */
export interface TransportOwner {
  readonly endpoint: Endpoint;
  versionHeader(): Record<string, string>;
  nextId(): number;
  /** `origin` is the id of the request in whose reply it came, if that is known. */
  receive(message: JsonObject, origin?: Json): void;
  /** The server no longer knows this session, or its stream has ended. */
  lose(failure?: UpstreamFailure): void;
}

/** Hands over each message of a text. A large text is parsed in slices, and so takes a while. */
export function readMessages(text: string, take: (message: JsonObject) => void): Eventually<void> {
  const takeAll = (parsed: Json) => messagesIn(parsed).forEach((message) => take(message));
  const parsed = orNull(text, parseInSlices);
  return parsed instanceof Promise
    ? parsed.catch(nullUnlessTooDeep).then(takeAll)
    : takeAll(parsed);
}

/** In one go, so only for a text that is known to be small. */
export function parseMessages(text: string): JsonObject[] {
  return messagesIn(orNull(text, parseJson));
}

/** Servers of 2025-03-26 may send several messages as one array. */
function messagesIn(parsed: Json): JsonObject[] {
  return (Array.isArray(parsed) ? parsed : [parsed]).filter(isObject);
}

function orNull<Parsed>(text: string, parse: (text: string) => Parsed): Parsed | null {
  try {
    return parse(text);
  } catch (error) {
    return nullUnlessTooDeep(error);
  }
}

function nullUnlessTooDeep(error: unknown): null {
  if (!(error instanceof NestingError)) return null;
  throw new UpstreamFailure('too_large', `The server's ${error.message}.`, true);
}
