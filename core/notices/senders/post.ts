import { request } from 'undici';
import { takeUserInfo } from '../../connectors/server-url.ts';
import type { Outbound } from '../../outbound/outbound.ts';
import { retryAfterMs } from '../../outbound/retry-after.ts';
import { USER_AGENT } from '../../protocol/messages.ts';
import { networkFailure } from '../../upstream/failure.ts';
import type { Address, Attempt } from '../model.ts';
import type { ChannelSecrets } from '../secrets.ts';

export const SEND_TIMEOUT_MS = 15_000;

/** What a sender works with. */
export interface Means {
  outbound: Outbound;
  secrets: ChannelSecrets;
}

/** Only the status is read. A reply's body could repeat the address, which is a secret. */
export async function post(
  { outbound, secrets }: Means,
  { host, sealedUrl, trust }: Address,
  body: string,
  headers: Record<string, string> = {},
): Promise<Attempt> {
  const url = new URL(secrets.open(sealedUrl));
  const authorization = takeUserInfo(url)[0]?.value;
  const deadline = AbortSignal.timeout(SEND_TIMEOUT_MS);
  try {
    const reply = await request(url, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        ...USER_AGENT,
        authorization,
        ...headers,
      },
      body,
      dispatcher: outbound.dispatcher(trust),
      signal: deadline,
    });
    void reply.body.dump().catch(() => {});
    const status = reply.statusCode;
    if (status < 300) return { result: 'sent' };
    return {
      result: status === 410 ? 'gone' : 'retry',
      problem: `${host} answered HTTP ${status}.${adviceOn(status)}`,
      retryAfterMs: retryAfterMs(String(reply.headers['retry-after'] ?? '')),
    };
  } catch (error) {
    const cause = deadline.aborted
      ? 'It did not answer in time.'
      : networkFailure(error as Error, false).message;
    return { result: 'retry', problem: `${host}: ${cause}` };
  }
}

function adviceOn(status: number): string {
  if (status < 400) return ' Sluice follows no redirect: use the final address.';
  if (status === 410) return ' It wants no more notices, so the channel is switched off.';
  return [401, 403, 404].includes(status)
    ? ' Check that the address is whole and still valid.'
    : '';
}
