import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Outbound } from '../core/outbound/outbound.ts';
import { type Confinement, type SandboxDriver, SandboxFailure } from '../core/sandbox/driver.ts';
import { Bubblewrap } from '../core/sandbox/drivers/bubblewrap.ts';
import { driverOver } from '../core/sandbox/drivers/confined.ts';
import { projectRoot } from './launcher/shell.js';
import { provideBwrap, provideUv, toolchainFor } from './sandbox-tools.ts';

export interface DriverOptions {
  /** `auto` is Docker when an engine answers (`DOCKER_HOST`), else bubblewrap. */
  choice: 'auto' | 'docker' | 'bubblewrap' | 'kubernetes' | 'off';
  /** Tells this Sluice's sandboxes from another's: a few lower-case letters and digits. */
  instance: string;
  /** Where bubblewrap keeps installs. */
  folder: string;
  /** A ready runner image, in place of the one that Docker builds on first use. */
  image?: string;
  /** Where Kubernetes runs them. */
  namespace?: string;
  /** Where sandboxes are offered to Sluice's processes. */
  host?: string;
  outbound: Outbound;
}

/** Looks for nothing until the driver is first used, and again after each time that it found none. */
export function chooseDriver(options: DriverOptions): SandboxDriver {
  let chosen: Promise<SandboxDriver> | undefined;
  const driver = () =>
    (chosen ??= findConfinement(options).then(
      (confinement) => driverOver(confinement, { ...options, findUv: provideUv }),
      (error: unknown) => {
        chosen = undefined;
        throw error;
      },
    ));
  /** Clearing up is no reason to install bubblewrap, or to complain that there is no driver. */
  const driverWithLeftovers = async () => {
    const mayHaveAny =
      chosen !== undefined ||
      ['docker', 'kubernetes'].includes(options.choice) ||
      existsSync(ownFolder(options));
    return mayHaveAny ? driver().catch(() => undefined) : undefined;
  };
  return {
    name: async () => (await driver()).name(),
    start: async (spec, events, signal) => (await driver()).start(spec, events, signal),
    remove: async (name) => (await driverWithLeftovers())?.remove(name),
    removeOrphans: async (keep) => (await driverWithLeftovers())?.removeOrphans(keep),
  };
}

async function findConfinement(options: DriverOptions): Promise<Confinement> {
  if (options.choice === 'off')
    throw new SandboxFailure('no_driver', 'Local servers are turned off by SLUICE_SANDBOX_DRIVER.');
  if (options.choice === 'bubblewrap') return openBubblewrap(options);
  if (options.choice === 'kubernetes') {
    const { Kubernetes } = await import('../core/sandbox/drivers/kubernetes.ts');
    return Kubernetes.open(options);
  }
  const { DockerEngine } = await import('../core/sandbox/drivers/docker.ts');
  const engine = await DockerEngine.open(options).catch((error: Error) => {
    if (options.choice === 'auto') return undefined;
    throw new SandboxFailure(
      'no_driver',
      `No Docker engine answers (${error.message}). Start one, or set DOCKER_HOST.`,
    );
  });
  if (!engine) return openBubblewrap(options);
  // Tells the next start that there may be something to clear up.
  await mkdir(ownFolder(options), { recursive: true, mode: 0o700 });
  return engine;
}

async function openBubblewrap(options: DriverOptions): Promise<Confinement> {
  if (process.platform !== 'linux')
    throw new SandboxFailure(
      'no_driver',
      'Local servers need a sandbox. Install and start Docker.',
    );
  const bwrap = await provideBwrap();
  const folder = ownFolder(options);
  const hidden = [homedir(), projectRoot, dirname(resolve(options.folder))];
  return Bubblewrap.open({ bwrap, folder, hidden, toolchainFor }).catch(
    (error: Error & { stderr?: string }) => {
      throw new SandboxFailure(
        'no_driver',
        `bubblewrap cannot make a sandbox here (${(error.stderr || error.message).trim()}). Start Docker, or allow user namespaces and install bubblewrap 0.8 or later.`,
      );
    },
  );
}

function ownFolder({ folder, instance }: DriverOptions): string {
  return join(resolve(folder), instance);
}
