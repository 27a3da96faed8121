// Long work on a large message, done a little at a time so that other calls go on meanwhile.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Eventually } from '../eventually.ts';

/** About how many characters are parsed or written in one go. */
export const PIECE = 32 * 1024;
const SLICE_MS = 2;

/** It yields wherever it can be interrupted. */
export type Work<Result> = Generator<void, Result>;

/** However much work is waiting, each turn of the event loop holds one slice. */
let lastTurn = Promise.resolve();

export function inSlices<Result>(work: Work<Result>): Eventually<Result> {
  const step = slice(work);
  return step.done ? step.value : finish(work);
}

async function finish<Result>(work: Work<Result>): Promise<Result> {
  for (;;) {
    await (lastTurn = lastTurn.then(() => nextTurn()));
    const step = slice(work);
    if (step.done) return step.value;
  }
}

function slice<Result>(work: Work<Result>): IteratorResult<void, Result> {
  const endsAt = performance.now() + SLICE_MS;
  let step = work.next();
  while (!step.done && performance.now() < endsAt) step = work.next();
  return step;
}
