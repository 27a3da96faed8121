const TIME_OUTS_TO_OPEN = 5;
const OPEN_MS = 5_000;

/**
 * Spares callers the wait for something that has stopped answering. It refuses only those who have
 * timed out themselves, so that one caller's slow requests lock nobody else out.
 */
export class Breaker {
  #timeOuts = 0;
  readonly #nextTrialAt = new Map<string, number>();

  get isOpen(): boolean {
    return this.#timeOuts >= TIME_OUTS_TO_OPEN;
  }

  /**
   * While it is open, one call in a while goes through as a trial.
   * @returns the milliseconds until a call may be sent, or 0 for now
   */
  admit(caller: string): number {
    const nextTrialAt = this.#nextTrialAt.get(caller);
    if (!this.isOpen || nextTrialAt === undefined) return 0;
    const now = performance.now();
    if (now < nextTrialAt) return nextTrialAt - now;
    this.#nextTrialAt.set(caller, now + OPEN_MS);
    return 0;
  }

  /** @returns whether this opened it */
  noteTimeOut(caller: string): boolean {
    if (!this.isOpen || !this.#nextTrialAt.has(caller))
      this.#nextTrialAt.set(caller, performance.now() + OPEN_MS);
    return ++this.#timeOuts === TIME_OUTS_TO_OPEN;
  }
}
