import { setTimeout as sleep } from 'node:timers/promises';
import type { Services } from '../services.ts';
import { isAlive } from './lease.ts';
import type { SandboxStatus } from './model.ts';

const LOOK_EVERY_MS = 100;
const NUDGE_EVERY_MS = 3_000;
/** Time for a dead worker's lease to lapse, and for another to take it. */
const UNATTENDED_MS = 30_000;

/** Waiting for a worker to start a sandbox. A start has limits of its own, so only silence ends it. */
export class Patience {
  readonly #services: Services;
  readonly #nudge: () => Promise<unknown>;
  #attendedAt = performance.now();
  #lookedAt = -Infinity;

  constructor(services: Services, nudge: () => Promise<unknown>) {
    this.#services = services;
    this.#nudge = nudge;
  }

  /** @returns whether there is still reason to wait */
  async pause(status: SandboxStatus | undefined): Promise<boolean> {
    const now = performance.now();
    if (now - this.#lookedAt > NUDGE_EVERY_MS) {
      this.#lookedAt = now;
      if (status?.state === 'starting' && (await isAlive(this.#services, status.lease)))
        this.#attendedAt = now;
      else this.nudge();
    }
    await sleep(LOOK_EVERY_MS);
    return now - this.#attendedAt < UNATTENDED_MS && !this.#services.stopping.aborted;
  }

  nudge(): void {
    this.#nudge().catch(() => {});
  }
}
