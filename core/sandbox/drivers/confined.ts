import type { Confinement, Sandbox, SandboxDriver } from '../driver.ts';
import { Launch, type Surroundings } from './launch.ts';

/** Adds all that drivers have in common to the part in which they differ. */
export function driverOver(confinement: Confinement, surroundings: Surroundings): SandboxDriver {
  const running = new Map<string, Sandbox>();
  const turns = new Map<string, Promise<unknown>>();

  /** One start or removal at a time for each connector, since they share its names. */
  function inTurn<T>(name: string, task: () => Promise<T>): Promise<T> {
    const result = (turns.get(name) ?? Promise.resolve()).then(async () => {
      await running.get(name)?.stop();
      running.delete(name);
      return task();
    });
    turns.set(
      name,
      result.catch(() => {}),
    );
    return result;
  }

  return {
    name: () => Promise.resolve(confinement.name),
    start(spec, events, signal) {
      const start = async () => new Launch(spec, events, signal, surroundings).on(confinement);
      if (spec.temporary) return start();
      return inTurn(spec.name, async () => {
        const sandbox = await start();
        running.set(spec.name, sandbox);
        return sandbox;
      });
    },
    remove: (name) => inTurn(name, () => confinement.remove(name)),
    async removeOrphans(keep) {
      const unwanted = [...running.keys()].filter((name) => !keep.includes(name));
      await Promise.all(unwanted.map((name) => inTurn(name, () => confinement.remove(name))));
      await confinement.removeOrphans(keep);
    },
  };
}
