import { setTimeout as sleep } from 'node:timers/promises';
import type { Exchange } from './exchange.ts';

const DEFAULT_RETRY_MS = 500;
const SHORTEST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 60_000;
const MAX_FAILED_ATTEMPTS = 3;

/**
 * A legacy server that numbers its events may hang up before it answers, and go on where it stopped
 * when it is asked with GET. Nothing is sent again, so nothing runs twice.
 *
 * Resolves when `signal` aborts, or the server will not go on.
 */
export async function resumeStream(
  broken: Exchange,
  reopen: (lastEventId: string) => Exchange,
  signal: AbortSignal,
): Promise<void> {
  let { lastEventId, retryMs = DEFAULT_RETRY_MS } = broken;
  for (let failures = 0; lastEventId && failures < MAX_FAILED_ATTEMPTS;) {
    const pauseMs = Math.min(Math.max(retryMs, SHORTEST_RETRY_MS), LONGEST_RETRY_MS);
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
    if (signal.aborted) return;

    const stream = reopen(lastEventId);
    const close = () => stream.abort();
    signal.addEventListener('abort', close);
    const reply = await stream.reply.catch(() => undefined);
    signal.removeEventListener('abort', close);
    // 409 says that the server has not yet noticed the end of the last stream.
    if (reply && reply.status < 500 && reply.status !== 409 && !stream.isEventStream) return;

    failures = stream.isEventStream ? 0 : failures + 1;
    lastEventId = stream.lastEventId ?? lastEventId;
    retryMs = stream.retryMs ?? retryMs;
  }
}
