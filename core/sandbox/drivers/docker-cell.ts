// The containers of one cell: the runner, and for an image its own container beside that.
import type { Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { PACKAGE_FOLDER, SHARED_FOLDER } from '../../../runner/protocol.ts';
import type { AttachedServer, Cell, ImageProgram, Phase, SandboxSpec } from '../driver.ts';
import { borrowedAddresses, hostAliases } from '../egress/routes.ts';
import { ignoreStatus } from './docker-images.ts';
import { attachTo, stdioOf } from './docker-streams.ts';

const USER = '1000:1000';
const BUSYBOX = `${SHARED_FOLDER}/busybox`;
const ADD_ADDRESSES = 'for address; do busybox ip address add "$address" dev lo; done';
const MAX_DETAIL_LENGTH = 500;

export interface CellPlan {
  docker: Docker;
  spec: SandboxSpec;
  name: string;
  labels: Record<string, string>;
  runnerImage: string;
  /** The volume with the install. An image has none. */
  volume: string | undefined;
}

interface Started {
  container: Docker.Container;
  socket: Duplex;
}

export async function openCell(plan: CellPlan, phase: Phase): Promise<Cell> {
  const { docker, spec, volume } = plan;
  const { program, egress } = spec;
  const started: Started[] = [];

  async function start(options: Docker.ContainerCreateOptions): Promise<Started> {
    const container = await docker.createContainer(options);
    const socket = await attachTo(container).catch(async (error: unknown) => {
      await removeContainer(container);
      throw error;
    });
    started.push({ container, socket });
    await container.start();
    return { container, socket };
  }

  async function destroy(): Promise<void> {
    for (const { container, socket } of started.splice(0).reverse()) {
      socket.destroy();
      await removeContainer(container);
    }
  }

  try {
    const runner = await start(
      confined(plan, plan.name, {
        Image: plan.runnerImage,
        HostConfig: {
          NetworkMode: 'none',
          Dns: ['127.0.0.1'],
          DnsSearch: ['.'],
          ExtraHosts: hostAliases(egress).map(({ host, address }) => `${host}:${address}`),
          Sysctls: { 'net.ipv4.ip_unprivileged_port_start': '0' },
          Mounts: [
            volume
              ? {
                  Type: 'volume',
                  Source: volume,
                  Target: PACKAGE_FOLDER,
                  ReadOnly: phase === 'serve',
                }
              : { Type: 'volume', Source: '', Target: SHARED_FOLDER },
          ],
        },
      }),
    );
    await borrowAddresses(plan, runner.container);
    const image = program.runner === 'image' && (await imageContainer(plan, program, runner));
    const beside = image ? await start(image.options) : undefined;

    let detail: string | undefined;
    const channel = stdioOf(runner.socket, (chunk) => {
      detail ??= chunk.toString('utf8', 0, MAX_DETAIL_LENGTH);
    });
    const exited = (async () => {
      const runnerRanOut = await ranOutOfMemory(runner.container);
      beside?.socket.resume().end();
      const ranOut = runnerRanOut || (beside && (await ranOutOfMemory(beside.container)));
      return { exceeded: ranOut ? ('memory' as const) : undefined, detail };
    })().catch(() => ({ detail: 'the Docker engine stopped answering.' }));

    const cell: Cell = { channel, exited, destroy };
    if (image && beside)
      cell.attach = (env, onStderr) => execute(beside.container, image.command, env, onStderr);
    return cell;
  } catch (error) {
    await destroy();
    throw error;
  }
}

export async function removeContainer(container: Docker.Container): Promise<void> {
  // 409: another removal is under way.
  await container.remove({ force: true, v: true }).catch(ignoreStatus(404, 409));
}

function confined(
  { spec: { limits }, labels }: CellPlan,
  name: string,
  own: Docker.ContainerCreateOptions,
): Docker.ContainerCreateOptions {
  const tmpfs = `rw,exec,nosuid,nodev,uid=1000,gid=1000,size=${limits.tmpBytes}`;
  // An image's declared volumes would be writable folders on the host's disk.
  const writable = ['/tmp', ...Object.keys(own.Volumes ?? {})];
  return {
    name,
    Labels: labels,
    User: USER,
    // Stdin closes when Sluice goes, however it goes, and the container's process ends with it.
    OpenStdin: true,
    StdinOnce: true,
    Healthcheck: { Test: ['NONE'] },
    ...own,
    HostConfig: {
      ReadonlyRootfs: true,
      Tmpfs: Object.fromEntries(writable.map((path) => [path, tmpfs])),
      CapDrop: ['ALL'],
      SecurityOpt: ['no-new-privileges'],
      Memory: limits.memoryBytes,
      MemorySwap: limits.memoryBytes,
      NanoCpus: Math.round(limits.cpus * 1e9),
      PidsLimit: limits.pids,
      Init: true,
      // Calls and their results pass through stdout.
      LogConfig: { Type: 'none', Config: {} },
      ...own.HostConfig,
    },
  };
}

/**
 * The image's container only waits, and the server is executed inside it, because
 * `docker inspect` shows a container's own variables and command to anyone who asks.
 */
async function imageContainer(plan: CellPlan, { image, args }: ImageProgram, runner: Started) {
  const { Config } = await plan.docker.getImage(image).inspect();
  const command = [Config.Entrypoint ?? [], args.length > 0 ? args : (Config.Cmd ?? [])].flat();
  const options = confined(plan, `${plan.name}.server`, {
    Image: image,
    Entrypoint: [BUSYBOX],
    Cmd: ['cat'],
    Volumes: Config.Volumes,
    HostConfig: {
      NetworkMode: `container:${runner.container.id}`,
      VolumesFrom: [`${runner.container.id}:ro`],
    },
  });
  return { command, options };
}

async function execute(
  container: Docker.Container,
  command: string[],
  env: Record<string, string>,
  onStderr: (chunk: Buffer) => void,
): Promise<AttachedServer> {
  const exec = await container.exec({
    Cmd: command,
    Env: Object.entries(env).map(([name, value]) => `${name}=${value}`),
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
  });
  const socket = await exec.start({ hijack: true, stdin: true });
  const exitCode = new Promise((resolve) => socket.once('end', resolve).once('close', resolve))
    .then(async () => (await exec.inspect()).ExitCode)
    .catch(() => null);
  return { stdio: stdioOf(socket, onStderr), exitCode };
}

/** The one step that needs a capability. It runs apart, and is over before any package code runs. */
async function borrowAddresses(plan: CellPlan, runner: Docker.Container): Promise<void> {
  const addresses = borrowedAddresses(plan.spec.egress);
  if (addresses.length === 0) return;
  const helper = await plan.docker.createContainer(
    confined(plan, `${plan.name}.network`, {
      Image: plan.runnerImage,
      User: '0',
      Entrypoint: ['busybox', 'sh', '-c', ADD_ADDRESSES, 'sh', ...addresses],
      HostConfig: { NetworkMode: `container:${runner.id}`, CapAdd: ['NET_ADMIN'] },
    }),
  );
  try {
    await helper.start();
    await helper.wait();
  } finally {
    await removeContainer(helper);
  }
}

async function ranOutOfMemory(container: Docker.Container): Promise<boolean> {
  await container.wait();
  return (await container.inspect()).State.OOMKilled;
}
