import type { FetchLike } from '@modelcontextprotocol/client';
import { getRawBodyWeb, type RawBodyError, type WebRawBodyStream } from 'raw-body';
import { fetch } from 'undici';
import type { Trust } from '../outbound/address.ts';
import { type Outbound, RefusedAddressError } from '../outbound/outbound.ts';
import { retryAfterMs } from '../outbound/retry-after.ts';
import { USER_AGENT } from '../protocol/messages.ts';
import { networkFailure } from '../upstream/failure.ts';
import { OAuthFailure } from './failure.ts';

export const REQUEST_TIMEOUT_MS = 15_000;
const AS_TEXT = { encoding: 'utf-8', limit: 256 * 1024 };

/**
 * The fetch that the SDK's OAuth functions get. It hands them a reply that is already read, and
 * has no `Location` to follow. It rejects only with an `OAuthFailure`.
 */
export function guardedFetch(
  outbound: Outbound,
  trust: Trust,
  { signal, timeoutMs = REQUEST_TIMEOUT_MS }: { signal?: AbortSignal; timeoutMs?: number } = {},
): FetchLike {
  return async (address, init) => {
    const url = new URL(address);
    const finished = new AbortController();
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const reply = await fetch(url, {
        method: init?.method,
        headers: {
          ...USER_AGENT,
          ...Object.fromEntries(new Headers(init?.headers)),
        },
        body: init?.body as string | URLSearchParams | undefined,
        redirect: 'manual',
        dispatcher: outbound.dispatcher(trust),
        signal: AbortSignal.any([deadline, finished.signal, ...(signal ? [signal] : [])]),
      });
      const body = reply.body && (await getRawBodyWeb(reply.body as WebRawBodyStream, AS_TEXT));
      const { status } = reply;
      if (status >= 500 || status === 429) {
        const wait = retryAfterMs(reply.headers.get('retry-after') ?? '');
        throw new OAuthFailure('outage', `${url.host} is not available (HTTP ${status}).`, wait);
      }
      return new Response(withoutNulls(body ?? ''), { status });
    } catch (error) {
      if (deadline.aborted || signal?.aborted)
        throw new OAuthFailure('outage', `${url.host} did not answer in time.`);
      throw failureOf(error as Error, url);
    } finally {
      // Hangs up on a reply that was too large to read.
      finished.abort();
    }
  };
}

/** Many servers write null for a field that they lack, and the SDK's schemas refuse that. */
function withoutNulls(text: string): string | null {
  try {
    return JSON.stringify(JSON.parse(text, (_key, value: unknown) => value ?? undefined));
  } catch {
    return null;
  }
}

function failureOf(error: Error, { host }: URL): OAuthFailure {
  if (error instanceof OAuthFailure) return error;
  if ((error as RawBodyError).type === 'entity.too.large')
    return new OAuthFailure('unusable', 'A reply about OAuth is larger than 256 KiB.');
  const cause = error.cause instanceof Error ? error.cause : error;
  if (cause instanceof RefusedAddressError) {
    return new OAuthFailure(
      'refused',
      `The server's OAuth metadata names ${host}, which is not a public https address. If it is your company's, add its network to SLUICE_TRUSTED_NETWORKS.`,
    );
  }
  return new OAuthFailure('outage', `${host}: ${networkFailure(cause, false).message}`);
}
