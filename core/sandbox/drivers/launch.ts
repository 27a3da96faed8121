import { getCACertificates } from 'node:tls';
import type { Handshakes, Job, Package } from '../../../runner/protocol.ts';
import { askRegistry } from '../../../runner/registry.ts';
import { isPinnedImage, parsePackageSpec } from '../../connectors/package-spec.ts';
import type { JsonObject } from '../../json/value.ts';
import type { Outbound } from '../../outbound/outbound.ts';
import {
  LATEST_LEGACY_VERSION,
  META,
  MODERN_VERSION,
  SLUICE_INFO,
} from '../../protocol/messages.ts';
import {
  type Confinement,
  type PackageProgram,
  type Sandbox,
  type SandboxEvents,
  SandboxFailure,
  type SandboxSpec,
  type Site,
} from '../driver.ts';
import { EgressProxy } from '../egress/proxy.ts';
import { RegistryHosts } from '../egress/registry.ts';
import { directRoutes } from '../egress/routes.ts';
import { failureOf, sandboxFailed, timedOut } from './failures.ts';
import { Run, type RunContext } from './run.ts';

const INSTALL_TIMEOUT_MS = 10 * 60_000;

export interface Surroundings {
  outbound: Outbound;
  /** The `uv` to ask for the Python registry; by default the one on PATH. */
  findUv?: () => Promise<string>;
  /** Where sandboxes are offered to Sluice's processes; by default on loopback. */
  host?: string;
}

/** One start of a sandbox: install in one cell, serve from another, and clear away. */
export class Launch {
  readonly #context: RunContext;
  readonly #signal: AbortSignal;
  readonly #surroundings: Surroundings;
  readonly #package: Package | undefined;
  readonly #registry: RegistryHosts | undefined;
  /** An install is worth keeping unless this start made it and then failed. */
  #keepInstall: boolean;

  constructor(
    spec: SandboxSpec,
    events: SandboxEvents,
    signal: AbortSignal,
    surroundings: Surroundings,
  ) {
    const { program, egress } = spec;
    const { outbound } = surroundings;
    this.#signal = signal;
    this.#surroundings = surroundings;
    this.#keepInstall = !spec.temporary;
    this.#package = program.runner === 'image' ? undefined : packageOf(program);
    const registry = this.#package && new RegistryHosts(this.#package, outbound);
    this.#registry = registry;
    this.#context = {
      spec,
      events,
      proxy: new EgressProxy({ egress, registry, outbound, refused: (at) => events.refused(at) }),
      onInstalling: (url) => {
        this.#keepInstall = false;
        registry?.setRegistry(url);
        events.stage('installing');
      },
    };
  }

  async on(confinement: Confinement): Promise<Sandbox> {
    const { spec, events } = this.#context;
    let site: Site | undefined;
    try {
      this.#signal.throwIfAborted();
      if (spec.program.runner === 'image' && !isPinnedImage(spec.program.image))
        throw new SandboxFailure('package_not_found', 'The image must be pinned by its digest.');
      events.stage('preparing');
      site = await confinement.prepare(spec, events, this.#signal);
      if (this.#package) await this.#install(site, this.#package);
      events.stage('starting');
      return await this.#serve(site);
    } catch (error) {
      await site?.release({ keepInstall: this.#keepInstall }).catch(() => {});
      this.#signal.throwIfAborted();
      throw error instanceof SandboxFailure ? error : sandboxFailed((error as Error).message);
    }
  }

  async #install(site: Site, wanted: Package): Promise<void> {
    const registry = await this.#askOwnClient(wanted).catch(() => undefined);
    if (registry) this.#registry?.setRegistry(registry);
    const job: Job = { ...this.#jobBase(), phase: 'install', package: wanted, registry };
    const run = await this.#run(site, job, this.#context);
    const ending = await this.#within(INSTALL_TIMEOUT_MS, job, run, run.ending);
    if (ending.outcome?.type !== 'installed') throw failureOf(ending, this.#context.spec);
  }

  async #askOwnClient(wanted: Package): Promise<string> {
    const client = wanted.runner === 'npx' ? 'npm' : await this.#surroundings.findUv?.();
    return askRegistry(wanted, client ?? 'uv');
  }

  async #serve(site: Site): Promise<Sandbox> {
    const { spec } = this.#context;
    const { args, env } = spec.program;
    const job: Job = {
      ...this.#jobBase(),
      phase: 'serve',
      token: spec.token,
      ...handshakes(spec.capabilities ?? {}),
      command: this.#package && { package: this.#package, args, env },
    };
    // Only a runner that has run none of the package may name the registry.
    const run = await this.#run(site, job, { ...this.#context, onInstalling: () => {} });
    const started = Promise.race([run.ready, run.ending]);
    const earlyEnding = await this.#within(spec.limits.startTimeoutMs, job, run, started);
    if (earlyEnding) throw failureOf(earlyEnding, spec);

    const { host = '127.0.0.1' } = this.#surroundings;
    const url = await run.tunnel.publish(host).catch(async ({ code }: NodeJS.ErrnoException) => {
      run.tunnel.close();
      await run.ending;
      throw sandboxFailed(
        `the worker cannot listen on ${host} (${code}). Check SLUICE_SANDBOX_HOST.`,
      );
    });
    let isStopped = false;
    const ended = run.ending.then(async (ending) => {
      await site.release({ keepInstall: !spec.temporary }).catch(() => {});
      return isStopped ? undefined : failureOf(ending, spec);
    });
    const stop = async () => {
      isStopped = true;
      run.tunnel.close();
      await ended;
    };
    return { url, ended, stop };
  }

  async #run(site: Site, job: Job, context: RunContext): Promise<Run> {
    this.#signal.throwIfAborted();
    const cell = await site.open(job.phase);
    return Run.start(cell, job, context).catch(async (error: unknown) => {
      await cell.destroy();
      throw error;
    });
  }

  /** Waits for a step of the run, and ends the run if time is up or the start is called off. */
  async #within<T>(timeoutMs: number, job: Job, run: Run, step: Promise<T>): Promise<T> {
    let gaveUp = false;
    const giveUp = () => {
      gaveUp = true;
      run.tunnel.close();
    };
    const timer = setTimeout(giveUp, timeoutMs);
    // Clearing away after an exit takes time too, which must not pass for silence.
    void run.tunnel.closed.then(() => clearTimeout(timer));
    this.#signal.addEventListener('abort', giveUp);
    if (this.#signal.aborted) giveUp();
    const result = await step;
    clearTimeout(timer);
    this.#signal.removeEventListener('abort', giveUp);
    if (!gaveUp) return result;
    await run.ending;
    throw timedOut(job.phase === 'install', timeoutMs);
  }

  #jobBase(): Pick<Job, 'routes' | 'certificates'> {
    const certificates = new Set([...getCACertificates(), ...getCACertificates('system')]);
    return {
      routes: directRoutes(this.#context.spec.egress),
      certificates: [...certificates].join('\n'),
    };
  }
}

/** How the runner introduces itself to its server, in each era. */
export function handshakes(capabilities: JsonObject): Handshakes {
  return {
    initialize: { protocolVersion: LATEST_LEGACY_VERSION, capabilities, clientInfo: SLUICE_INFO },
    envelope: {
      [META.protocolVersion]: MODERN_VERSION,
      [META.clientCapabilities]: capabilities,
      [META.clientInfo]: SLUICE_INFO,
    },
  };
}

function packageOf({ runner, package: spec, entry }: PackageProgram): Package {
  const parsed = parsePackageSpec(runner, spec);
  if (!parsed?.version)
    throw new SandboxFailure('package_not_found', 'The package must be pinned to one version.');
  return { runner, name: parsed.name.replace(/\[.*/, ''), spec, entry };
}
