import { type SandboxDriver, SandboxFailure } from '../core/sandbox/driver.ts';
import type { Outbound } from '../core/outbound/outbound.ts';

export interface DriverOptions {
  /** `auto` is Docker when an engine answers (`DOCKER_HOST`), else bubblewrap. */
  choice: 'auto' | 'docker' | 'bubblewrap';
  /** Tells this Sluice's sandboxes from another's: a few lower-case letters and digits. */
  instance: string;
  /** Where bubblewrap keeps installs. */
  folder: string;
  /** A ready runner image, in place of the one that Docker builds on first use. */
  image?: string;
  outbound: Outbound;
}

/** Looks for nothing until the driver is first used. */
export function chooseDriver(_options: DriverOptions): SandboxDriver {
  const refuse = () =>
    Promise.reject(new SandboxFailure('no_driver', 'This build has no sandbox driver.'));
  return { name: refuse, start: refuse, remove: async () => {}, removeOrphans: async () => {} };
}
