import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalConnector } from '../connectors/model.ts';
import { canonicalJson } from '../json/canonical.ts';
import type { Services } from '../services.ts';

const RETRY_MS = 2_000;
const SWEEP_EVERY_MS = 5 * 60_000;

/**
 * Has a worker's sandboxes follow the organization, however a connector was added, changed or
 * removed, and clears away what a killed process left.
 */
export function followLocalServers(services: Services): void {
  const { organization, credentials, workflows, stopping, log } = services;
  const { host, store } = services.sandboxes;
  const { driver } = host.engine;
  const localConnectors = () =>
    organization.snapshot.connectors.all().filter((each): each is LocalConnector => !!each.stdio);
  const signalling = new Set<string>();
  let known = new Map<string, string>();

  async function untilDone(work: () => Promise<unknown>): Promise<void> {
    while (!stopping.aborted) {
      if (
        await work().then(
          () => true,
          () => false,
        )
      )
        return;
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }

  function signal(name: string): void {
    if (signalling.has(name)) return;
    void untilDone(async () => {
      signalling.delete(name);
      await workflows.lookAtSandbox(name).catch((error: unknown) => {
        signalling.add(name);
        throw error;
      });
    });
  }

  function warn(error: unknown): void {
    log.warn({ err: error }, 'A sandbox could not be cleared away; the next sweep tries again');
  }

  function matchSnapshot(): void {
    host.matchSnapshot();
    const before = known;
    known = new Map(
      localConnectors().map((connector) => {
        const { fingerprint } = credentials.local.planOf(connector);
        const { id, enabled, stdio } = connector;
        return [id, canonicalJson({ fingerprint, enabled, idle: stdio.idleStopSeconds })];
      }),
    );
    for (const [name, wish] of known) if (before.get(name) !== wish) signal(name);
    for (const name of before.keys().filter((name) => !known.has(name))) {
      signal(name);
      driver.remove(name).catch(warn);
    }
  }

  const sweep = () => void driver.removeOrphans([...known.keys()]).catch(warn);
  const sweeping = setInterval(sweep, SWEEP_EVERY_MS).unref();
  stopping.addEventListener('abort', () => clearInterval(sweeping));
  organization.on('changed', matchSnapshot);
  matchSnapshot();
  sweep();
  // These were removed while no worker ran.
  void untilDone(async () =>
    (await store.connectorNames()).filter((name) => !known.has(name)).forEach(signal),
  );
}
