import { setTimeout as sleep } from 'node:timers/promises';

/** Only bounds a run that is stuck. Nothing that works comes near it. */
const PATIENCE_MS = 240_000;

/** Tries `look` until it gives something. To throw is to say "not yet". */
export async function until(what, look, everyMs = 100) {
  let cause;
  for (const giveUpAt = Date.now() + PATIENCE_MS; Date.now() < giveUpAt; await sleep(everyMs)) {
    const found = await Promise.try(look).catch((error) => void (cause = error));
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}`, { cause });
}
