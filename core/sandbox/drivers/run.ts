import { setTimeout as delay } from 'node:timers/promises';
import { environmentWith } from '../../../runner/environment.ts';
import { outputReader } from '../../../runner/lines.ts';
import {
  type Job,
  type Outcome,
  type RunnerEvent,
  SHARED_FOLDER,
} from '../../../runner/protocol.ts';
import { asSocket } from '../../../runner/streams.ts';
import type { AttachedServer, Cell, SandboxEvents, SandboxSpec } from '../driver.ts';
import type { EgressProxy } from '../egress/proxy.ts';
import type { Ending } from './failures.ts';
import { Tunnel } from './tunnel.ts';

/** How long a runner gets to exit by itself, which lets the engine say how the cell ended. */
const EXIT_GRACE_MS = 5_000;
/** Node and Python size their heaps to the limit, and may give up before the kernel steps in. */
const HEAP_EXHAUSTED = /JavaScript heap out of memory|^MemoryError\b/;

export interface RunContext {
  spec: SandboxSpec;
  events: SandboxEvents;
  proxy: EgressProxy;
  onInstalling(registry: string): void;
}

/** One job in one cell, from sending it to the cell's removal. */
export class Run {
  readonly tunnel: Tunnel;
  /** Resolves once the cell is gone. */
  readonly ending: Promise<Ending>;
  readonly #ready = Promise.withResolvers<void>();
  readonly #cell: Cell;
  readonly #context: RunContext;
  #outcome: Outcome | undefined;
  #wasReady = false;
  #heapExhausted = false;
  #attached: Promise<AttachedServer | undefined> | undefined;
  #attachFault: string | undefined;

  static async start(cell: Cell, job: Job, context: RunContext): Promise<Run> {
    const tunnel = new Tunnel(await asSocket(cell.channel), context.spec.token);
    return new Run(cell, tunnel, job, context);
  }

  private constructor(cell: Cell, tunnel: Tunnel, job: Job, context: RunContext) {
    this.#cell = cell;
    this.#context = context;
    this.tunnel = tunnel;
    this.ending = tunnel.closed.then(() => this.#clearAway());
    tunnel.sendJob(job, (event) => this.#hear(event));
  }

  /** Resolves if the server gets initialized. */
  get ready(): Promise<void> {
    return this.#ready.promise;
  }

  #hear(event: RunnerEvent): void {
    const { events, proxy } = this.#context;
    switch (event.type) {
      case 'output':
        return this.#print(event.line);
      case 'dial':
        return void proxy.dial(event).then((dialled) => this.tunnel.answerDial(event.id, dialled));
      case 'lookup':
        return proxy.lookedUp(event.host);
      case 'installing':
        return this.#context.onInstalling(event.registry);
      case 'listening':
        this.#attached ??= this.#attach();
        return;
      case 'ready':
        this.#wasReady = true;
        return this.#ready.resolve();
      case 'tools_changed':
        return events.toolsChanged?.();
      case 'installed':
      case 'not_found':
      case 'install_failed':
      case 'no_command':
      case 'handshake_refused':
      case 'exited':
        this.#outcome = event;
        return this.tunnel.close();
    }
  }

  #print(line: string): void {
    this.#heapExhausted ||= HEAP_EXHAUSTED.test(line);
    this.#context.events.output(line);
  }

  async #attach(): Promise<AttachedServer | undefined> {
    const stderr = outputReader((line) => this.#print(line));
    try {
      const env = environmentWith(this.#context.spec.program.env, SHARED_FOLDER);
      const server = await this.#cell.attach?.(env, stderr.write);
      if (server) this.tunnel.carry('/stdio', server.stdio.on('end', stderr.end));
      return server;
    } catch (error) {
      this.#attachFault = (error as Error).message;
      this.tunnel.close();
      return undefined;
    }
  }

  async #clearAway(): Promise<Ending> {
    const grace = delay(EXIT_GRACE_MS, undefined, { ref: false });
    const attached = await this.#attached;
    if (attached && this.#outcome?.type === 'exited')
      this.#outcome.code = (await Promise.race([attached.exitCode, grace])) ?? null;
    const exit = await Promise.race([this.#cell.exited, grace]);
    // What cannot be removed now is an orphan, and goes with the others.
    await this.#cell.destroy().catch(() => {});
    return {
      outcome: this.#outcome,
      wasReady: this.#wasReady,
      exceeded: this.#heapExhausted ? 'memory' : exit?.exceeded,
      detail: this.#attachFault ?? exit?.detail,
    };
  }
}
