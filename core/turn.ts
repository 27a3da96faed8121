/** A process that is never at rest must still get its writes out. */
const LONGEST_GATHERING_MS = 3;

let ending: Promise<void> | undefined;
let waits = 0;

/**
 * Resolves when the event loop has read all that is ready. Calls that wait for it take their next
 * steps side by side, through code that is still in the processor's caches.
 */
export function endOfTurn(): Promise<void> {
  waits++;
  return nextEnding();
}

/**
 * Resolves after the first turn in which no call had a step to take. A commit costs as much as
 * several calls, so a batch gathers while the process has other work, and never while it has none.
 */
export async function lull(): Promise<void> {
  const giveUpAt = performance.now() + LONGEST_GATHERING_MS;
  let before;
  do {
    before = waits;
    await nextEnding();
  } while (waits > before && performance.now() < giveUpAt);
}

function nextEnding(): Promise<void> {
  return (ending ??= new Promise((resolve) =>
    setImmediate(() => {
      ending = undefined;
      resolve();
    }),
  ));
}
