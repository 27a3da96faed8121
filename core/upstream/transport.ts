import { NestingError, parseJson } from '../json/parse.ts';
import { isObject, type JsonObject } from '../json/value.ts';
import type { Endpoint, Exchange } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';

export type TransportName = 'http' | 'sse';

export interface Delivery {
  exchange: Exchange;
  /** Rejects with an `UpstreamFailure` once it is clear that no answer will come. */
  outcome: Promise<void>;
}

/** How messages travel. The session above it is the same for both. */
export interface Transport {
  readonly name: TransportName;
  /** Resolves once messages can be sent. */
  open(timeoutMs: number): Promise<void>;
  send(message: JsonObject, headers: Record<string, string>): Delivery;
  /** Receives what the server sends unasked, until that stream ends. */
  listen(headers: Record<string, string>): Promise<unknown>;
  close(): void;
}

/** What a transport needs from its session. */
export interface TransportOwner {
  readonly endpoint: Endpoint;
  receive(message: JsonObject): void;
  /** The server no longer knows this session, or its stream has ended. */
  lose(failure?: UpstreamFailure): void;
}

/** Servers of 2025-03-26 may send several messages as one array. */
export function parseMessages(text: string): JsonObject[] {
  try {
    return [parseJson(text)].flat().filter(isObject);
  } catch (error) {
    if (!(error instanceof NestingError)) return [];
    throw new UpstreamFailure('too_large', `The server's ${error.message}.`, true);
  }
}
