import { hash, randomBytes } from 'node:crypto';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Outbound } from '../core/outbound/outbound.ts';
import type { Engine } from '../core/sandbox/host.ts';
import { Sandboxes } from '../core/sandbox/sandboxes.ts';
import { tryHere, type TryLocal } from '../core/sandbox/trial.ts';
import type { Foundation } from '../core/services.ts';
import { chooseDriver, type DriverOptions } from './sandbox-driver.ts';
import type { Settings } from './settings.ts';

const MAX_PROCESSES = 512;

export function createSandboxes(foundation: Foundation, settings: Settings): Sandboxes {
  const { vault, database, outbound } = foundation;
  // The same on every replica. A restored copy has the same key, but lives elsewhere.
  const home = settings.MONGODB_URI ? database.name : settings.SLUICE_DATA_DIR;
  const instance = hash('sha256', vault.sign('sandbox instance', home)).slice(0, 8);
  const folder = join(settings.SLUICE_DATA_DIR, 'sandboxes');
  const host = settings.SLUICE_SANDBOX_HOST;
  return new Sandboxes(foundation, engineOf(settings, { instance, folder, host, outbound }));
}

/** Runs trials in this process, as an instance of its own. */
export async function tryWithoutSluice(
  settings: Settings,
  outbound: Outbound,
): Promise<{ tryLocal: TryLocal } & AsyncDisposable> {
  const scratch = await mkdtempDisposable(join(tmpdir(), 'sluice-trials-'));
  const instance = randomBytes(4).toString('hex');
  const engine = engineOf(settings, {
    instance,
    folder: join(scratch.path, 'sandboxes'),
    outbound,
  });
  return {
    tryLocal: (target, options) => tryHere(engine, target, options),
    [Symbol.asyncDispose]: () => scratch.remove(),
  };
}

function engineOf(
  settings: Settings,
  place: Pick<DriverOptions, 'instance' | 'folder' | 'host' | 'outbound'>,
): Engine {
  return {
    driver: chooseDriver({
      ...place,
      choice: settings.SLUICE_SANDBOX_DRIVER,
      image: settings.SLUICE_SANDBOX_IMAGE,
      namespace: settings.SLUICE_SANDBOX_NAMESPACE,
    }),
    limits: {
      memoryBytes: settings.MCP_STDIO_MEM,
      tmpBytes: settings.MCP_STDIO_TMP,
      cpus: settings.MCP_STDIO_CPUS,
      pids: MAX_PROCESSES,
    },
  };
}
