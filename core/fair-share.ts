const PERIOD_MS = 100;
const SHARE_MS = 10;

/** Keeps a stream that floods from taking the process's time from everyone else. */
export class FairShare {
  #periodEndsAt = 0;
  #spentMs = 0;

  /**
   * Counts the time that was just spent on the stream.
   * @returns how long to leave it unread, or 0 while it is within its share
   */
  pauseAfter(startedAt: number, now = performance.now()): number {
    if (startedAt >= this.#periodEndsAt) {
      this.#periodEndsAt = startedAt + PERIOD_MS;
      this.#spentMs = 0;
    }
    this.#spentMs += now - startedAt;
    return this.#spentMs < SHARE_MS ? 0 : Math.max(1, this.#periodEndsAt - now);
  }
}
