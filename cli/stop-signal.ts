import { setTimeout as sleep } from 'node:timers/promises';

/** Ctrl-C reaches this process from the terminal, from npm and from the launcher, all at once. */
const ECHO_MS = 1_000;

export interface Stop {
  /** Aborts at the first request to stop. */
  requested: AbortSignal;
  /** Resolves when waiting for work in flight should end: after a while, or at a second Ctrl-C. */
  impatient: Promise<void>;
}

export function watchForStop(drainMs: number): Stop {
  const requested = new AbortController();
  const impatient = Promise.withResolvers<void>();
  let firstAt: number | undefined;

  const onStop = () => {
    if (firstAt === undefined)
      void sleep(drainMs, undefined, { ref: false }).then(impatient.resolve);
    firstAt ??= Date.now();
    if (Date.now() - firstAt > ECHO_MS) impatient.resolve();
    requested.abort();
  };
  // `disconnect` means that the launcher was killed.
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP', 'disconnect']) process.on(event, onStop);
  // A closed terminal must not stop the shutdown that ends the embedded servers.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  return { requested: requested.signal, impatient: impatient.promise };
}
