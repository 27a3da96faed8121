import { Context } from '@temporalio/activity';

const BEAT_EVERY_MS = 1_000;

/** Tells Temporal that the worker is alive for as long as `work` runs. */
export async function withHeartbeat<Result>(work: () => Promise<Result>): Promise<Result> {
  const context = Context.current();
  const beating = setInterval(() => context.heartbeat(), BEAT_EVERY_MS);
  try {
    return await work();
  } finally {
    clearInterval(beating);
  }
}
