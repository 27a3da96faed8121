// How Sluice's processes learn that the server has gone, and how an unused one goes without
// catching a call on its way in.
import type { ServerResponse } from 'node:http';
import { RUNNER_HEADER } from './protocol.ts';

/** Time for a call that had already found the way here to arrive. */
const GRACE_MS = 1_000;
const LOOK_EVERY_MS = 250;

export class Rest {
  readonly #watchers = new Set<ServerResponse>();
  #calls = 0;
  #usedAt = performance.now();
  #isRetired = false;

  /** The reply stays open for as long as calls may be sent. */
  watch(response: ServerResponse): void {
    if (this.#isRetired) return void response.writeHead(410).end();
    this.#usedAt = performance.now();
    this.#watchers.add(response.on('close', () => this.#watchers.delete(response)));
    response.writeHead(200, { [RUNNER_HEADER]: 'ready' }).flushHeaders();
  }

  countCall(response: ServerResponse): void {
    this.#calls++;
    response.on('close', () => {
      this.#calls--;
      this.#usedAt = performance.now();
    });
  }

  /** Answers once there has been no call for that long, and from then on invites no more. */
  retireAfter(idleMs: number, response: ServerResponse): void {
    let dismissedAt: number | undefined;
    const looking = setInterval(() => {
      const now = performance.now();
      if (this.#calls > 0 || now - this.#usedAt < idleMs) return void (dismissedAt = undefined);
      if (dismissedAt === undefined || this.#watchers.size > 0) {
        for (const watcher of this.#watchers) watcher.end();
        dismissedAt = now;
      }
      if (now - dismissedAt < GRACE_MS) return;
      this.#isRetired = true;
      response.writeHead(204).end();
    }, LOOK_EVERY_MS);
    response.on('close', () => clearInterval(looking));
  }
}
