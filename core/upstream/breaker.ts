const TIME_OUTS_TO_OPEN = 5;
const OPEN_MS = 5_000;

/** Spares callers the wait for something that has stopped answering. */
export class Breaker {
  #timeOuts = 0;
  #nextTrialAt = 0;

  get isOpen(): boolean {
    return this.#timeOuts >= TIME_OUTS_TO_OPEN;
  }

  /**
   * While it is open, one call in a while goes through as a trial.
   * @returns the milliseconds until a call may be sent, or 0 for now
   */
  admit(): number {
    if (!this.isOpen) return 0;
    const now = performance.now();
    if (now < this.#nextTrialAt) return this.#nextTrialAt - now;
    this.#nextTrialAt = now + OPEN_MS;
    return 0;
  }

  /** @returns whether this opened it */
  noteTimeOut(): boolean {
    if (++this.#timeOuts !== TIME_OUTS_TO_OPEN) return false;
    this.#nextTrialAt = performance.now() + OPEN_MS;
    return true;
  }
}
