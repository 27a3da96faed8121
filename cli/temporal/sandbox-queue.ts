import { type NativeConnection, Worker } from '@temporalio/worker';
import { holderActivities } from '../../activities/sandbox.ts';
import type { Services } from '../../core/services.ts';
import { ownTaskQueue } from '../../workflows/names.ts';

/** One for each sandbox that runs here. */
const MAX_ACTIVITIES = 2_000;

/** The task queue on which this worker runs the sandboxes that it has leased. Most never need one. */
export class OwnQueue implements AsyncDisposable {
  readonly #services: Services;
  readonly #connection: NativeConnection;
  readonly #namespace: string;
  readonly #closed = Promise.withResolvers<void>();
  #opening: Promise<void> | undefined;
  #working: Promise<void> | undefined;

  constructor(services: Services, connection: NativeConnection, namespace: string) {
    this.#services = services;
    this.#connection = connection;
    this.#namespace = namespace;
    // A lease outlives a lost connection, and then another worker may be the one to renew it.
    if (services.sandboxes.host.hasRunAny) this.open().catch(() => {});
  }

  open(): Promise<void> {
    return (this.#opening ??= this.#start().catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.resolve();
    await this.#opening?.catch(() => {});
    await this.#working;
  }

  async #start(): Promise<void> {
    const { presence, log } = this.#services;
    const worker = await Worker.create({
      connection: this.#connection,
      namespace: this.#namespace,
      taskQueue: ownTaskQueue(presence.processId),
      activities: holderActivities(this.#services),
      maxConcurrentActivityTaskExecutions: MAX_ACTIVITIES,
    });
    this.#working = worker.runUntil(this.#closed.promise).catch((error: unknown) => {
      log.warn({ err: error }, "The worker's own task queue failed");
      this.#opening = undefined;
    });
  }
}
