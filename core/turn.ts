let ending: Promise<void> | undefined;

/**
 * Resolves when the event loop has read all that is ready. Calls that wait for it take their next
 * steps side by side, through code that is still in the processor's caches.
 */
export function endOfTurn(): Promise<void> {
  return (ending ??= new Promise((resolve) =>
    setImmediate(() => {
      ending = undefined;
      resolve();
    }),
  ));
}
