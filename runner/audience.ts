// A stdio server's questions and logs name no request. This works out whose they must be, if anyone's.

/** A server may go on with a call that was given up, and never says when it has stopped. */
const ABANDONED_MS = 10 * 60_000;

export class Audience<Caller extends { session: string }> {
  readonly #working = new Set<Caller>();
  #abandonedAt = -Infinity;
  #firstSession: string | undefined;
  #isShared = false;

  enter(caller: Caller): void {
    this.#working.add(caller);
    this.#firstSession ??= caller.session;
    this.#isShared ||= caller.session !== this.#firstSession;
  }

  leave(caller: Caller, how: 'answered' | 'abandoned'): void {
    if (this.#working.delete(caller) && how === 'abandoned') this.#abandonedAt = performance.now();
  }

  /** A question comes out of a call that the server is working on. */
  forQuestion(): Caller | undefined {
    const mayBeAbandoned = performance.now() - this.#abandonedAt < ABANDONED_MS;
    return this.#isShared && mayBeAbandoned ? undefined : this.#onlyCaller();
  }

  /** A log line may be about any call that the server has ever had. */
  forLog(): Caller | undefined {
    return this.#isShared ? undefined : this.#onlyCaller();
  }

  #onlyCaller(): Caller | undefined {
    return this.#working.size === 1 ? this.#working.values().next().value : undefined;
  }
}
