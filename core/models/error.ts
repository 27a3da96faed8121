import type { JsonObject } from '../json/value.ts';

interface Details {
  /** The request's field at fault. */
  param?: string;
  /** For the record, in place of the message. It never holds text from an agent or a provider. */
  reason?: string;
  /** The provider's own error object, masked. */
  provided?: JsonObject;
  headers?: Record<string, string>;
}

/** OpenAI's clients send a request again after a 409, a 429 or a 5xx, unless they are told this. */
export const NO_RETRY = { 'x-should-retry': 'false' };

/** Why a model call ends without an answer. */
export class ModelError extends Error {
  readonly status: number;
  readonly code: string;
  readonly reason: string;
  readonly headers: Record<string, string>;
  /** In the shape of OpenAI's `error` object. */
  readonly body: JsonObject;

  constructor(status: number, code: string, message: string, details: Details = {}) {
    super(message);
    this.status = status;
    this.code = code;
    this.reason = details.reason ?? message;
    this.headers = { ...details.headers };
    const type = status >= 500 ? 'server_error' : 'invalid_request_error';
    this.body = { type, param: details.param ?? null, code, ...details.provided, message };
  }

  static invalid(param: string, message: string): ModelError {
    return new ModelError(400, 'invalid_request', message, { param });
  }

  static unavailable(reason: string): ModelError {
    const message = 'Sluice cannot serve calls at the moment. Try again shortly.';
    return new ModelError(503, 'gateway_unavailable', message, { reason });
  }

  static badReply(message: string): ModelError {
    return new ModelError(502, 'upstream_unavailable', message);
  }

  static overgrown(): ModelError {
    return new ModelError(413, 'body_too_large', 'The conversation has grown beyond 64 MiB.');
  }

  static cancelled(): ModelError {
    return new ModelError(499, 'cancelled', 'The caller hung up before the answer was complete.');
  }

  /** The same for a run that expired and for another agent's. */
  static noSuchRun(param: string): ModelError {
    const message = `What ${param} refers to is not stored for this agent. It may have expired.`;
    return new ModelError(404, 'run_not_found', message, { param });
  }
}
