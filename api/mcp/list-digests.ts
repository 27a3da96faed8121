import { hash } from 'node:crypto';
import type { Agent } from '../../core/access/model.ts';
import { toolListJson } from '../../core/calls/tool-list.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';

/** What sets an agent apart, and has no bearing on its list. */
const IDENTITY = new Set(['id', 'uid', 'createdAt', 'keyHash', 'keyHint']);

/** Tells whether an agent's tool list has changed. Agents that are granted alike share the work. */
export class ListDigests {
  readonly #snapshot: Snapshot;
  readonly #digests = new Map<string, string>();
  #revision = -1;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  of(agent: Agent, bridge: string | undefined): string {
    const snapshot = this.#snapshot;
    if (this.#revision !== snapshot.revision) this.#digests.clear();
    this.#revision = snapshot.revision;

    const key = JSON.stringify([
      bridge,
      Object.entries(agent).filter(([name]) => !IDENTITY.has(name)),
    ]);
    const digest =
      this.#digests.get(key) ?? hash('sha256', toolListJson(snapshot, agent, 'modern', bridge));
    this.#digests.set(key, digest);
    return digest;
  }
}
