/** Most messages are small and handled at once, and a promise for each would cost more than they do. */
export type Eventually<Value> = Value | Promise<Value>;

export function andThen<Value, Next>(
  value: Eventually<Value>,
  next: (value: Value) => Eventually<Next>,
): Eventually<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Keeps a small message from overtaking a large one. A failure skips the tasks that wait behind it. */
export class InOrder {
  /** Settles after the last task. Unset while none is running. */
  pending: Promise<void> | undefined;
  #unfinished = 0;

  run(task: () => Eventually<void>): Eventually<void> {
    const running = andThen(this.pending, task);
    if (!running) return undefined;
    this.#unfinished++;
    return (this.pending = running.finally(() => {
      if (--this.#unfinished === 0) this.pending = undefined;
    }));
  }
}
