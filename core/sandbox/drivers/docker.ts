import Docker from 'dockerode';
import type { Confinement, SandboxEvents, SandboxSpec, Site } from '../driver.ts';
import { openCell, removeContainer } from './docker-cell.ts';
import { ignoreStatus, provideImage, provideRunnerImage } from './docker-images.ts';
import { fingerprint, mayBeInUse, safeName, siteName } from './names.ts';

const PING_TIMEOUT_MS = 5_000;
/** Ample time between a container's creation and its start. */
const START_WINDOW_MS = 60_000;
const INSTANCE_LABEL = 'sluice.instance';
const SITE_LABEL = 'sluice.site';

export interface DockerOptions {
  instance: string;
  /** A ready runner image, in place of the one that is built on first use. */
  image?: string;
}

export class DockerEngine implements Confinement {
  readonly name = 'docker';
  readonly #docker: Docker;
  readonly #options: DockerOptions;
  readonly #cpus: number;
  readonly #inUse = new Set<string>();
  #building: Promise<string> | undefined;

  /** @throws if no engine for Linux containers answers at `DOCKER_HOST` or the usual socket */
  static async open(options: DockerOptions): Promise<DockerEngine> {
    const info = (await new Docker({ timeout: PING_TIMEOUT_MS }).info()) as {
      OSType: string;
      NCPU: number;
    };
    if (info.OSType !== 'linux') throw new Error('it does not run Linux containers');
    return new DockerEngine(options, info.NCPU);
  }

  private constructor(options: DockerOptions, cpus: number) {
    this.#docker = new Docker();
    this.#options = options;
    this.#cpus = cpus;
  }

  async prepare(spec: SandboxSpec, events: SandboxEvents, signal: AbortSignal): Promise<Site> {
    const { program, limits } = spec;
    const docker = this.#docker;
    const runnerImage = await untilAborted(this.#runnerImage(events), signal);
    if (program.runner === 'image')
      await provideImage(docker, program.image, signal, () => events.stage('installing'));

    const site = siteName(spec);
    const { instance } = this.#options;
    const name = `mcp-stdio-${site}-${instance}`;
    const labels = { [INSTANCE_LABEL]: instance, [SITE_LABEL]: site };
    const volume =
      program.runner === 'image'
        ? undefined
        : `${name}-${fingerprint(program.runner, program.package, runnerImage)}`;
    this.#inUse.add(site);
    try {
      await this.#clear(site, volume);
      if (volume) await docker.createVolume({ Name: volume, Labels: labels });
    } catch (error) {
      this.#inUse.delete(site);
      throw error;
    }

    // The engine refuses a share of more CPUs than it has.
    const fitted = { ...spec, limits: { ...limits, cpus: Math.min(limits.cpus, this.#cpus) } };
    return {
      open: (phase) => openCell({ docker, spec: fitted, name, labels, runnerImage, volume }, phase),
      release: async ({ keepInstall }) => {
        this.#inUse.delete(site);
        // Not by site: another worker may have started the connector anew by now.
        if (volume && !keepInstall) await this.#removeVolume(volume);
      },
    };
  }

  remove(name: string): Promise<void> {
    return this.#clear(safeName(name));
  }

  /** A container ends with the Sluice that started it, so one that runs is another worker's. */
  async removeOrphans(keep: string[]): Promise<void> {
    const { containers, volumes } = await this.#list();
    for (const { Id, Labels, State, Created } of containers) {
      const site = Labels[SITE_LABEL] ?? '';
      const ageMs = Date.now() - Created * 1000;
      const isSpent =
        State === 'exited' || State === 'dead' || (State === 'created' && ageMs > START_WINDOW_MS);
      const isOrphan = isSpent || !mayBeInUse(site, ageMs, keep);
      if (isOrphan && !this.#inUse.has(site)) await removeContainer(this.#docker.getContainer(Id));
    }
    for (const volume of volumes) {
      // The engine gives the time, though dockerode's types leave it out.
      const { Name, Labels, CreatedAt } = volume as typeof volume & { CreatedAt: string };
      const site = Labels[SITE_LABEL] ?? '';
      if (!mayBeInUse(site, Date.now() - Date.parse(CreatedAt), keep) && !this.#inUse.has(site))
        await this.#removeVolume(Name);
    }
  }

  #runnerImage(events: SandboxEvents): Promise<string> {
    const { image } = this.#options;
    if (image) return Promise.resolve(image);
    // Not remembered past the build, since someone may prune the image.
    return (this.#building ??= provideRunnerImage(this.#docker, (line) =>
      events.output(line),
    ).finally(() => (this.#building = undefined)));
  }

  async #clear(site: string, keptVolume?: string): Promise<void> {
    const { containers, volumes } = await this.#list(`${SITE_LABEL}=${site}`);
    for (const { Id } of containers) await removeContainer(this.#docker.getContainer(Id));
    for (const { Name } of volumes) if (Name !== keptVolume) await this.#removeVolume(Name);
  }

  async #list(...labels: string[]) {
    const filters = { label: [`${INSTANCE_LABEL}=${this.#options.instance}`, ...labels] };
    const [containers, { Volumes }] = await Promise.all([
      this.#docker.listContainers({ all: true, filters }),
      this.#docker.listVolumes({ filters }),
    ]);
    return { containers, volumes: Volumes ?? [] };
  }

  async #removeVolume(name: string): Promise<void> {
    // 409: a container still has it.
    await this.#docker.getVolume(name).remove().catch(ignoreStatus(404, 409));
  }
}

/** The work goes on for others who wait for it. */
function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
