import type { IncomingHttpHeaders } from 'node:http';
import { RefusedAddressError } from '../outbound/outbound.ts';

export const CONNECTION_ERROR_CODES = [
  'timeout',
  'unreachable',
  'unauthorized',
  'not_mcp',
  'gone',
  'protocol',
] as const;

export type ConnectionErrorCode = (typeof CONNECTION_ERROR_CODES)[number];
export type FailureKind = ConnectionErrorCode | 'too_large' | 'cancelled';

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  /** Empty for an event stream, whose events were handed on as they came. */
  body: string;
}

/** A request that got no JSON-RPC answer. The message never repeats the body of a reply. */
export class UpstreamFailure extends Error {
  readonly kind: FailureKind;
  /** False only when the server provably did not act on the request. */
  readonly mayHaveRun: boolean;
  readonly reply: HttpReply | undefined;
  /** The host took the whole time allowed for a connection, and gave no sign. */
  wasSlowToConnect = false;
  /** The server turned the request away because it did not know its session. */
  hadUnknownSession = false;

  constructor(kind: FailureKind, message: string, mayHaveRun: boolean, reply?: HttpReply) {
    super(message);
    this.kind = kind;
    this.mayHaveRun = mayHaveRun;
    // Not enumerable, so that a logged failure shows nothing of what the server sent.
    Object.defineProperty(this, 'reply', { value: reply, enumerable: false });
  }

  /** For the failure of a handshake: whatever became of that, the request after it was not sent. */
  asUnsent(): UpstreamFailure {
    const { kind, message, wasSlowToConnect } = this;
    return Object.assign(new UpstreamFailure(kind, message, false), { wasSlowToConnect });
  }

  get suggestsOAuth(): boolean {
    return /resource_metadata=/.test(String(this.reply?.headers['www-authenticate']));
  }
}

export function statusFailure(reply: HttpReply): UpstreamFailure {
  const { status } = reply;
  // A 303 says "done, see there", and a 408 or 5xx may come from a proxy that did pass it on.
  const mayHaveRun = status >= 500 || status === 303 || status === 408;
  const failure = (kind: FailureKind, message: string) =>
    new UpstreamFailure(kind, `${message} (HTTP ${status}).`, mayHaveRun, reply);

  if (status === 401 || status === 403) {
    return failure(
      'unauthorized',
      'The server wants a credential, or refused the one it was given',
    );
  }
  if (status === 404 || status === 405)
    return failure('not_mcp', 'There is no MCP server at this address');
  if (status === 410) return failure('gone', 'The vendor has turned this address off');
  if (status >= 300 && status < 400) {
    return failure(
      'not_mcp',
      'This address redirects, and Sluice follows no redirect: use the final address',
    );
  }
  if (status === 429) return failure('unreachable', 'The server is turning requests away for now');
  if (status >= 502 && status <= 504) return failure('unreachable', 'The server is not available');
  return failure('protocol', 'The server answered with an error');
}

export function unknownSessionFailure(reply: HttpReply): UpstreamFailure {
  return Object.assign(statusFailure(reply), { hadUnknownSession: true });
}

const NETWORK_CAUSES = new Map([
  ['ECONNREFUSED', 'Nothing is listening at this address.'],
  ['ENOTFOUND', 'The host name was not found in DNS.'],
  ['EAI_AGAIN', 'The host name could not be looked up in DNS.'],
]);

const CONNECT_TIME_OUTS = new Set(['ABORT_ERR', 'ETIMEDOUT', 'UND_ERR_CONNECT_TIMEOUT']);

export function networkFailure(error: Error & { code?: string }, sent: boolean): UpstreamFailure {
  if (error instanceof UpstreamFailure) return error;
  if (error instanceof RefusedAddressError)
    return new UpstreamFailure('unreachable', error.message, false);
  if (error.name === 'HTTPParserError') {
    return new UpstreamFailure(
      'protocol',
      'What answers at this address does not speak HTTP.',
      sent,
    );
  }
  const code = error.code ?? error.name;
  const cause = sent
    ? `The connection was lost before the server answered (${code}).`
    : (NETWORK_CAUSES.get(code) ?? `No connection could be made (${code}).`);
  const wasSlowToConnect = !sent && CONNECT_TIME_OUTS.has(code);
  return Object.assign(new UpstreamFailure('unreachable', cause, sent), { wasSlowToConnect });
}
