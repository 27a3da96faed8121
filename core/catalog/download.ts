import { unescape } from 'node:querystring';
import { getRawBodyWeb, type RawBodyError, type WebRawBodyStream } from 'raw-body';
import { fetch, type Response } from 'undici';
import type { Trust } from '../outbound/address.ts';
import type { Outbound } from '../outbound/outbound.ts';
import { retryAfterMs } from '../outbound/retry-after.ts';
import { USER_AGENT } from '../protocol/messages.ts';
import { networkFailure } from '../upstream/failure.ts';

const MAX_REDIRECTS = 3;

/** The message is written for an admin, and never holds the address, which may carry a secret. */
export class DownloadFailure extends Error {
  readonly mayPass: boolean;
  readonly retryAfterMs: number | undefined;

  constructor(message: string, mayPass = false, retryAfterMs?: number) {
    super(message);
    this.mayPass = mayPass;
    this.retryAfterMs = retryAfterMs;
  }
}

export interface Limits {
  trust: Trust;
  maxBytes: number;
  timeoutMs: number;
  signal: AbortSignal;
}

export async function download(outbound: Outbound, url: URL, limits: Limits): Promise<Buffer> {
  const finished = new AbortController();
  const timeout = AbortSignal.timeout(limits.timeoutMs);
  const signal = AbortSignal.any([limits.signal, timeout, finished.signal]);
  try {
    const { ok, status, headers, body } = await follow(outbound, url, limits.trust, signal);
    if (ok && body)
      return await getRawBodyWeb(body as WebRawBodyStream, { limit: limits.maxBytes });
    const wait = retryAfterMs(headers.get('retry-after'));
    const mayPass = status >= 500 || status === 429 || wait !== undefined;
    throw new DownloadFailure(`It answered with HTTP ${status}.`, mayPass, wait);
  } catch (error) {
    limits.signal.throwIfAborted();
    if (error instanceof DownloadFailure) throw error;
    if (timeout.aborted)
      throw new DownloadFailure(`It did not answer in ${limits.timeoutMs / 1000} s.`, true);
    if ((error as RawBodyError).type === 'entity.too.large')
      throw new DownloadFailure(`Its answer is over ${limits.maxBytes / 1024 / 1024} MiB.`);
    const cause = ((error as Error).cause ?? error) as Error;
    throw new DownloadFailure(networkFailure(cause, false).message, true);
  } finally {
    finished.abort();
  }
}

/** Another origin gets neither the address's credential nor the trust of whoever typed it. */
async function follow(
  outbound: Outbound,
  first: URL,
  trust: Trust,
  signal: AbortSignal,
): Promise<Response> {
  const login = first.username && unescape(`${first.username}:${first.password}`);
  const credential = login && { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
  let url = new URL(first);
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const isFirstOrigin = url.origin === first.origin;
    url.username = url.password = '';
    const response = await fetch(url, {
      dispatcher: outbound.dispatcher(isFirstOrigin ? trust : 'public'),
      headers: { ...USER_AGENT, ...(isFirstOrigin && credential) },
      redirect: 'manual',
      signal,
    });
    const location = response.headers.get('location');
    if (!location || response.status < 300 || response.status > 399) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  throw new DownloadFailure(`It redirects more than ${MAX_REDIRECTS} times.`);
}
