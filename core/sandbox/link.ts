// One process's connections to one run of a sandbox. They never pass a proxy, or leave the cluster.
import { type Dispatcher, Pool, request } from 'undici';
import { ALIVE_PATH, IDLE_PATH, RUNNER_HEADER } from '../../runner/protocol.ts';
import type { Credential } from '../connectors/credentials.ts';
import { Mask } from '../vault/mask.ts';

const OPEN_TIMEOUT_MS = 5_000;
/** A call that has taken the link may still have a handshake to make, or its intent to write. */
const LINGER_MS = 30_000;

export interface Address {
  url: string;
  token: string;
}

export interface Link {
  credential: Credential;
  /** Resolves as soon as the sandbox takes no more calls, or its worker has died. */
  lost: Promise<unknown>;
  /** Calls that have taken it go on. */
  close(): void;
}

/** @returns nothing if that run is no longer there */
export async function openLink(address: Address, secrets: string[]): Promise<Link | undefined> {
  const url = new URL(address.url);
  const headers = { authorization: `Bearer ${address.token}` };
  const dispatcher = poolTo(url);
  const closing = new AbortController();
  const close = () => {
    closing.abort();
    setTimeout(() => void dispatcher.close().catch(() => {}), LINGER_MS).unref();
  };
  const reply = await request(new URL(ALIVE_PATH, url), {
    dispatcher,
    headers,
    signal: closing.signal,
    headersTimeout: OPEN_TIMEOUT_MS,
  }).catch(() => undefined);
  const lost = new Promise((resolve) =>
    reply?.body.on('error', resolve).on('close', resolve).resume(),
  );
  // The port of a worker that died may be anyone's by now.
  if (!reply?.headers[RUNNER_HEADER]) {
    close();
    return undefined;
  }
  void lost.then(close);
  return {
    credential: { endpoint: { url, headers, dispatcher }, mask: new Mask(secrets) },
    lost,
    close,
  };
}

/** @returns whether the server went without a call for that long, and so takes no more */
export async function untilIdle(
  address: Address,
  idleMs: number,
  signal: AbortSignal,
): Promise<boolean> {
  const url = new URL(`${IDLE_PATH}${idleMs}`, address.url);
  const dispatcher = poolTo(url);
  const headers = { authorization: `Bearer ${address.token}` };
  const reply = await request(url, { dispatcher, headers, signal }).catch(() => undefined);
  await dispatcher.destroy();
  return reply?.statusCode === 204;
}

function poolTo({ origin }: URL): Dispatcher {
  return new Pool(origin, { headersTimeout: 0, bodyTimeout: 0, connectTimeout: OPEN_TIMEOUT_MS });
}
