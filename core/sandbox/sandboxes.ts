import { LRUCache } from 'lru-cache';
import type { Found } from '../connectors/probe.ts';
import { canonicalJson } from '../json/canonical.ts';
import type { Foundation } from '../services.ts';
import { type Engine, SandboxHost } from './host.ts';
import type { Plan } from './plan.ts';
import { SandboxStore } from './store.ts';

export interface SandboxWorkflows {
  /** Starts the connector's lifecycle if it has none, and tells it to look again. */
  lookAtSandbox(name: string): Promise<void>;
  lookAtTrial(key: string): Promise<void>;
}

export class Sandboxes {
  readonly store: SandboxStore;
  /** Used only by a worker. */
  readonly host: SandboxHost;
  readonly #foundation: Foundation;
  /** What recent trials found, so that adding a server just after its test installs it only once more. */
  readonly #tried = new LRUCache<string, Found>({ max: 16, ttl: 15 * 60_000, ttlAutopurge: true });

  constructor(foundation: Foundation, engine: Engine) {
    this.#foundation = foundation;
    this.store = new SandboxStore(foundation.database);
    this.host = new SandboxHost(foundation, this.store, engine);
  }

  remember(plan: Plan, found: Found): void {
    this.#tried.set(this.#keyOf(plan), found);
  }

  recall(plan: Plan): Found | undefined {
    return this.#tried.get(this.#keyOf(plan));
  }

  async close(): Promise<void> {
    this.#foundation.credentials.local.close();
    await this.host.close();
  }

  #keyOf(plan: Plan): string {
    return this.#foundation.vault.sign('sandbox trial', canonicalJson(plan));
  }
}
