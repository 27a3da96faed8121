import type { FetchLike } from '@modelcontextprotocol/client';
import { fetch } from 'undici';
import type { Trust } from '../outbound/address.ts';
import { type Outbound, RefusedAddressError } from '../outbound/outbound.ts';
import { retryAfterMs } from '../outbound/retry-after.ts';
import { SLUICE_INFO } from '../protocol/messages.ts';
import { networkFailure } from '../upstream/failure.ts';
import { OAuthFailure } from './failure.ts';

export const REQUEST_TIMEOUT_MS = 15_000;
const MAX_REPLY_BYTES = 256 * 1024;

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
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const reply = await fetch(url, {
        method: init?.method,
        headers: {
          'user-agent': `sluice/${SLUICE_INFO.version}`,
          ...Object.fromEntries(new Headers(init?.headers)),
        },
        body: init?.body as string | URLSearchParams | undefined,
        redirect: 'manual',
        dispatcher: outbound.dispatcher(trust),
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      const body = await readBounded(reply.body ?? []);
      const { status } = reply;
      if (status >= 500 || status === 429) {
        const wait = retryAfterMs(reply.headers.get('retry-after') ?? '');
        throw new OAuthFailure('outage', `${url.host} is not available (HTTP ${status}).`, wait);
      }
      return new Response(withoutNulls(new TextDecoder().decode(body)), { status });
    } catch (error) {
      throw failureOf(error as Error, url);
    }
  };
}

async function readBounded(stream: AsyncIterable<Uint8Array> | Uint8Array[]): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES)
      throw new OAuthFailure('unusable', 'A reply about OAuth is larger than 256 KiB.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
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
  if (error.name === 'TimeoutError' || error.name === 'AbortError')
    return new OAuthFailure('outage', `${host} did not answer in time.`);
  const cause = error.cause instanceof Error ? error.cause : error;
  if (cause instanceof RefusedAddressError) {
    return new OAuthFailure(
      'refused',
      `The server's OAuth metadata names ${host}, which is not a public https address. If it is your company's, add its network to SLUICE_TRUSTED_NETWORKS.`,
    );
  }
  return new OAuthFailure('outage', `${host}: ${networkFailure(cause, false).message}`);
}
