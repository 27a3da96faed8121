import { execFile, spawn } from 'node:child_process';
import { mkdir, readdir, rm, writeFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Duplex, Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { SOURCE_ROOT } from '../../../runner/pack.ts';
import {
  type Cell,
  type Confinement,
  type PackageProgram,
  SandboxFailure,
  type SandboxLimits,
  type SandboxSpec,
  type Site,
} from '../driver.ts';
import { borrowedAddresses, hostAliases } from '../egress/routes.ts';
import {
  baseArguments,
  cellArguments,
  CHANNEL_FD,
  INFO_FD,
  type Toolchain,
  withPreparedNetwork,
} from './bubblewrap-arguments.ts';
import { fingerprint, mayBeInUse, safeName, siteName } from './names.ts';
import { watchUsage } from './usage.ts';

const run = promisify(execFile);
const MAX_DETAIL_LENGTH = 500;

export interface BubblewrapOptions {
  bwrap: string;
  /** This instance's own. */
  folder: string;
  hidden: string[];
  toolchainFor(runner: PackageProgram['runner']): Promise<Toolchain>;
}

export class Bubblewrap implements Confinement {
  readonly name = 'bubblewrap';
  readonly #options: BubblewrapOptions;
  readonly #preparesNetwork: boolean;
  readonly #inUse = new Set<string>();

  /** @throws what bubblewrap says, if it cannot make a sandbox here */
  static async open(options: BubblewrapOptions): Promise<Bubblewrap> {
    const { bwrap, folder } = options;
    const trial = [...baseArguments(), '/bin/true'];
    await run(bwrap, ['--unshare-net', ...trial]);
    // Some systems allow no namespace inside another.
    const nests = await run(bwrap, withPreparedNetwork(bwrap, [], trial)).catch(() => false);
    await mkdir(join(folder, 'sites'), { recursive: true, mode: 0o700 });
    const pack = join(SOURCE_ROOT, 'runner/pack.ts');
    await run(process.execPath, ['--no-warnings', pack, join(folder, 'runner')]);
    return new Bubblewrap(options, nests !== false);
  }

  private constructor(options: BubblewrapOptions, preparesNetwork: boolean) {
    this.#options = options;
    this.#preparesNetwork = preparesNetwork;
  }

  async prepare(spec: SandboxSpec): Promise<Site> {
    const { program, egress, limits } = spec;
    if (program.runner === 'image') {
      throw new SandboxFailure(
        'no_driver',
        'A server from an image needs Docker. Install and start it, then restart Sluice.',
      );
    }
    const { bwrap, folder, hidden } = this.#options;
    const toolchain = await this.#options.toolchainFor(program.runner);
    const site = siteName(spec);
    const home = this.#homeOf(site);
    // Native modules are built for one Node or Python.
    const runtime = program.runner === 'npx' ? process.versions.modules : (toolchain.python ?? '');
    const install = fingerprint(program.runner, program.package, runtime);
    const installFolder = join(home, install);
    this.#inUse.add(site);
    await mkdir(installFolder, { recursive: true });
    for (const name of await readdir(home)) if (name !== install) await erase(join(home, name));
    await writeEtc(home, egress);

    return {
      open: async (phase) => {
        const inner = cellArguments({
          toolchain,
          runnerFolder: join(folder, 'runner'),
          etcFolder: home,
          installFolder,
          isInstallWritable: phase === 'install',
          tmpBytes: limits.tmpBytes,
          hidden,
        });
        const args = this.#preparesNetwork
          ? withPreparedNetwork(bwrap, borrowedAddresses(egress), inner)
          : ['--unshare-net', ...inner];
        return startCell(bwrap, args, limits);
      },
      release: async ({ keepInstall }) => {
        this.#inUse.delete(site);
        if (!keepInstall) await erase(home);
      },
    };
  }

  async remove(name: string): Promise<void> {
    await erase(this.#homeOf(safeName(name)));
  }

  /** Only folders: the processes die with Sluice. */
  async removeOrphans(keep: string[]): Promise<void> {
    for (const site of await readdir(this.#homeOf(''))) {
      const folder = await stat(this.#homeOf(site)).catch(() => undefined);
      const ageMs = Date.now() - (folder?.mtimeMs ?? 0);
      const isWanted = this.#inUse.has(site) || mayBeInUse(site, ageMs, keep);
      if (!isWanted) await erase(this.#homeOf(site));
    }
  }

  #homeOf(site: string): string {
    return join(this.#options.folder, 'sites', site);
  }
}

function startCell(bwrap: string, args: string[], limits: SandboxLimits): Cell {
  // The sandbox can read the environment of bubblewrap's own process, so it has none.
  const child = spawn(bwrap, args, {
    env: {},
    cwd: '/',
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'],
  });
  const channel = child.stdio[CHANNEL_FD] as Duplex;
  const watch = new AbortController();
  const exit: Awaited<Cell['exited']> = {};
  const note = (text: string) => (exit.detail ??= text.slice(0, MAX_DETAIL_LENGTH));
  child.on('error', (error) => note(error.message));
  child.stderr?.on('data', (chunk: Buffer) => note(chunk.toString()));
  const exited = new Promise<typeof exit>((resolve) => child.on('close', () => resolve(exit)));
  child.on('exit', () => watch.abort());

  void json(child.stdio[INFO_FD] as Readable)
    .then(async (info) => {
      const initPid = (info as { 'child-pid': number })['child-pid'];
      exit.exceeded = await watchUsage(initPid, limits, watch.signal);
    })
    .catch(() => {})
    .finally(() => child.kill('SIGKILL'));

  return {
    channel,
    exited,
    async destroy() {
      child.kill('SIGKILL');
      channel.destroy();
      await exited;
    },
  };
}

async function writeEtc(folder: string, egress: string[]): Promise<void> {
  const aliases = hostAliases(egress).map(({ address, host }) => `${address} ${host}\n`);
  await writeFile(join(folder, 'hosts'), `127.0.0.1 localhost sandbox\n${aliases.join('')}`);
  // Left to itself, an older glibc asks DNS first, and takes its "no such name" as final.
  await writeFile(join(folder, 'nsswitch.conf'), 'hosts: files dns\n');
  await writeFile(join(folder, 'passwd'), 'sandbox:x:1000:1000::/tmp:/bin/sh\n');
  await writeFile(join(folder, 'group'), 'sandbox:x:1000:\n');
}

async function erase(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true });
  // A package may have left folders that even their owner cannot enter.
  await remove().catch(() => run('chmod', ['-R', 'u+rwX', path]).then(remove));
}
