import { hash } from 'node:crypto';
import { grantsVersion } from '../../core/access/grants.ts';
import type { Agent } from '../../core/access/model.ts';
import { listKey, toolListJson } from '../../core/calls/tool-list.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';

/** Tells whether an agent's tool list has changed. Agents that are granted alike share the work. */
export class ListDigests {
  readonly #snapshot: Snapshot;
  readonly #digests = new Map<string, string>();
  #version = -1;

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
  }

  of(agent: Agent, bridge: string | undefined): string {
    const snapshot = this.#snapshot;
    const version = grantsVersion(snapshot);
    if (this.#version !== version) this.#digests.clear();
    this.#version = version;

    const key = listKey(snapshot, agent, bridge);
    const digest =
      this.#digests.get(key) ?? hash('sha256', toolListJson(snapshot, agent, 'modern', bridge));
    this.#digests.set(key, digest);
    return digest;
  }
}
