import { once } from 'node:events';
import type { Logger } from 'pino';
import { type SandboxDriver, SandboxFailure, type SandboxSpec } from './driver.ts';
import { sandboxFailed } from './drivers/failures.ts';
import type { Journal } from './journal.ts';
import { type Address, untilIdle } from './link.ts';
import type { SandboxStore, StatusChange } from './store.ts';

const WRITE_EVERY_MS = 500;

export type StopReason = 'idle' | 'called off';

export interface Duty {
  /** Which status it writes to, for as long as that names this run. */
  status: { _id: string; run: string };
  spec: SandboxSpec;
  journal: Journal;
  onRunning?(): void;
  onToolsChanged?(): void;
}

/** Sees one run of a sandbox through, and tells the other processes how it is doing. */
export class Keeper {
  readonly duty: Duty;
  readonly #store: SandboxStore;
  readonly #log: Logger;
  readonly #stopping = new AbortController();
  #address: Address | undefined;
  #idle: { seconds: number | undefined; watch?: AbortController } = { seconds: undefined };
  #unwritten: StatusChange | undefined;
  #writing: Promise<unknown> = Promise.resolve();

  constructor(duty: Duty, store: SandboxStore, log: Logger) {
    this.duty = duty;
    this.#store = store;
    this.#log = log;
  }

  /** Resolves once the sandbox is gone. */
  async run(driver: SandboxDriver): Promise<SandboxFailure | StopReason> {
    const { signal } = this.#stopping;
    const writing = setInterval(() => void this.#write(), WRITE_EVERY_MS);
    try {
      return (await this.#serve(driver, signal)) ?? (signal.reason as StopReason);
    } catch (error) {
      if (signal.aborted) return signal.reason as StopReason;
      return error instanceof SandboxFailure ? error : sandboxFailed((error as Error).message);
    } finally {
      clearInterval(writing);
      this.#address = undefined;
      this.#idle.watch?.abort();
    }
  }

  stop(reason: StopReason): void {
    this.#stopping.abort(reason);
  }

  stopWhenIdleFor(seconds: number | undefined): void {
    if (seconds === this.#idle.seconds) return;
    this.#idle.watch?.abort();
    this.#idle = { seconds };
    this.#watchIdleness();
  }

  /** Resolves once it is written, or has failed to be. */
  report(change: StatusChange): Promise<unknown> {
    this.#unwritten = { ...this.#unwritten, ...change };
    return this.#write();
  }

  async #serve(driver: SandboxDriver, signal: AbortSignal): Promise<SandboxFailure | undefined> {
    const { spec, journal } = this.duty;
    const stopped = once(signal, 'abort');
    const noteTraces = () => void (this.#unwritten ??= {});
    const sandbox = await driver.start(
      spec,
      {
        stage: (stage) => void this.report({ stage }),
        output: (line) => (journal.print(line), noteTraces()),
        refused: (refusal) => (journal.refuse(refusal), noteTraces()),
        toolsChanged: () => this.duty.onToolsChanged?.(),
      },
      signal,
    );
    void stopped.then(() => sandbox.stop());
    const { url } = sandbox;
    this.#address = { url, token: spec.token };
    const started = { url, driver: await driver.name(), startedAt: new Date() };
    await this.report({ state: 'running', stage: undefined, ...started });
    this.#watchIdleness();
    this.duty.onRunning?.();
    return sandbox.ended;
  }

  #watchIdleness(): void {
    const { seconds, watch } = this.#idle;
    if (!this.#address || seconds === undefined || watch) return;
    const { signal } = (this.#idle.watch = new AbortController());
    void untilIdle(this.#address, seconds * 1000, signal).then(
      (isIdle) => isIdle && this.stop('idle'),
    );
  }

  #write(): Promise<unknown> {
    return (this.#writing = this.#writing.then(async () => {
      const change = this.#unwritten;
      if (!change) return;
      this.#unwritten = undefined;
      const { status, journal } = this.duty;
      try {
        if (!(await this.#store.change(status, { ...change, ...journal.traces })))
          this.stop('called off');
      } catch (error) {
        this.#unwritten = { ...change, ...(this.#unwritten as StatusChange | undefined) };
        this.#log.debug(
          { err: error, sandbox: status._id },
          "A sandbox's status is not stored yet",
        );
      }
    }));
  }
}
