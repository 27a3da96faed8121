import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import type { Cell, Phase, SandboxEvents } from '../driver.ts';
import { sandboxFailed } from './failures.ts';
import type { Cluster } from './kubernetes-cluster.ts';
import { RUNNER_PORT, SANDBOX_LABEL } from './kubernetes-objects.ts';
import { delayOf, exitOf, faultOf, isRunning } from './kubernetes-status.ts';

export const POLL_MS = 250;
const CONNECT_TIMEOUT_MS = 2_000;
/** Tells of a node that died, and keeps an idle connection in the cluster's address translation. */
const KEEP_ALIVE_MS = 15_000;

interface Watch {
  cluster: Cluster;
  name: string;
  /** The Service's. */
  address: string;
  patienceMs: number;
  events: SandboxEvents;
  signal: AbortSignal;
}

/** Follows the first pod of a Deployment. One that replaces it has no install, and is of no use. */
export class SandboxPod {
  readonly #watch: Watch;
  #uid: string | undefined;

  constructor(watch: Watch) {
    this.#watch = watch;
  }

  /** The cluster is asked only while a cell opens or closes, never while it serves. */
  async open(phase: Phase): Promise<Cell> {
    const channel = await this.#reach(phase);
    const destroyed = new AbortController();
    const closed = new Promise((resolve) => channel.on('error', () => {}).once('close', resolve));
    return {
      channel,
      exited: closed
        .then(() => this.#exit(phase, destroyed.signal))
        .catch((error: Error) => ({ detail: error.message })),
      // The runner exits when its channel closes. The pod goes with the site.
      destroy() {
        channel.destroy();
        destroyed.abort();
        return Promise.resolve();
      },
    };
  }

  async #reach(phase: Phase): Promise<Socket> {
    const { patienceMs, events, signal } = this.#watch;
    let delay: string | undefined;
    for (const giveUpAt = Date.now() + patienceMs; Date.now() < giveUpAt;) {
      const pod = await this.#find();
      const fault = this.#uid ? faultOf(pod) : await this.#refusal();
      if (fault) throw fault;
      if (pod && isRunning(pod, phase)) {
        const channel = await this.#connect();
        if (channel) return channel;
        delay = `the runner cannot be reached on port ${RUNNER_PORT} of its Service; the NetworkPolicy must admit this worker`;
      } else {
        const said = pod && delayOf(pod);
        if (said && said !== delay) events.output(`[Kubernetes: ${said}]`);
        delay = said;
      }
      await sleep(POLL_MS, undefined, { signal });
    }
    const seconds = Math.round(patienceMs / 1000);
    throw sandboxFailed(`its pod was not up in ${seconds} s${delay ? ` (${delay})` : ''}.`);
  }

  async #find(): Promise<V1Pod | undefined> {
    const { cluster, name } = this.#watch;
    const pods = await cluster.pods(`${SANDBOX_LABEL}=${name}`);
    this.#uid ??= pods[0]?.metadata?.uid;
    return pods.find(({ metadata }) => metadata?.uid === this.#uid);
  }

  /** A quota or an admission rule refuses the pod, not the Deployment. */
  async #refusal(): Promise<Error | undefined> {
    const { status } = await this.#watch.cluster.deployment(this.#watch.name);
    const refusal = status?.conditions?.find(({ type }) => type === 'ReplicaFailure');
    return refusal && sandboxFailed(`Kubernetes refused its pod (${refusal.message}).`);
  }

  async #connect(): Promise<Socket | undefined> {
    const socket = connect({
      host: this.#watch.address,
      port: RUNNER_PORT,
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: KEEP_ALIVE_MS,
    });
    return once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).then(
      () => socket,
      () => void socket.destroy(),
    );
  }

  async #exit(phase: Phase, signal: AbortSignal): Cell['exited'] {
    for (;;) {
      const exit = exitOf(await this.#find(), phase);
      if (exit) return exit;
      await sleep(POLL_MS, undefined, { signal });
    }
  }
}
