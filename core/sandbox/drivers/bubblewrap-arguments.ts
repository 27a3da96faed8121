// What a bubblewrap sandbox sees. It starts from an empty root, so all that is not named is hidden.
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { NODE_FLAGS, PACKAGE_FOLDER } from '../../../runner/protocol.ts';

/** Not all of /usr: /usr/local and /usr/src hold people's own programs and their settings. */
const SYSTEM_PATHS = [
  ['bin', 'sbin', 'lib', 'lib64'].flatMap((name) => [`/usr/${name}`, `/${name}`]),
  ['/usr/libexec', '/usr/share', '/usr/include'],
  ['/etc/alternatives', '/etc/ld.so.cache', '/etc/ssl/certs'],
].flat();
const PATH = '/opt/tools:/opt/node/bin:/opt/python/bin:/usr/bin:/bin';
export const CHANNEL_FD = 3;
export const INFO_FD = 4;
/** Run in a new network namespace. Its arguments are addresses, `--`, and the command. */
const SET_UP_NETWORK = `
  echo 0 > /proc/sys/net/ipv4/ip_unprivileged_port_start || exit
  while [ "$1" != -- ]; do PATH=/usr/sbin:/usr/bin:/sbin:/bin ip address add "$1" dev lo; shift; done
  shift; exec "$@"`;

export interface Toolchain {
  node: string;
  /** The real path of npm's own script. */
  npm?: string;
  uv?: string;
  /** The prefix of a Python that is not the system's. */
  python?: string;
}

export interface CellLayout {
  toolchain: Toolchain;
  runnerFolder: string;
  /** Holds the files for /etc. */
  etcFolder: string;
  installFolder: string;
  isInstallWritable: boolean;
  tmpBytes: number;
  /** Folders to hide even if they lie inside the system's. */
  hidden: string[];
}

/** All of a sandbox but its network namespace. */
export function baseArguments(): string[] {
  return [
    ['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts'],
    ['--unshare-cgroup-try', '--disable-userns', '--die-with-parent', '--new-session'],
    ['--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL', '--hostname', 'sandbox'],
    ['--proc', '/proc', '--dev', '/dev'],
    SYSTEM_PATHS.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : show(path, path),
    ),
  ].flat();
}

export function cellArguments(layout: CellLayout): string[] {
  const { toolchain, etcFolder, installFolder, tmpBytes } = layout;
  const tmpfs = (path: string) => ['--size', String(tmpBytes), '--tmpfs', path];
  return [
    baseArguments(),
    layout.hidden.flatMap(hideIfShown),
    toolchainArguments(toolchain),
    show(layout.runnerFolder, '/opt/sluice'),
    ['hosts', 'nsswitch.conf', 'passwd', 'group'].flatMap((name) =>
      show(join(etcFolder, name), `/etc/${name}`),
    ),
    [layout.isInstallWritable ? '--bind' : '--ro-bind', installFolder, PACKAGE_FOLDER],
    [...tmpfs('/tmp'), ...tmpfs('/dev/shm'), '--remount-ro', '/dev', '--remount-ro', '/'],
    ['--clearenv', '--setenv', 'PATH', PATH, '--setenv', 'SLUICE_RUNNER_FD', `${CHANNEL_FD}`],
    ['--chdir', '/tmp', '--info-fd', `${INFO_FD}`],
    ['/opt/node/bin/node', ...NODE_FLAGS, '/opt/sluice/runner/main.mjs'],
  ].flat();
}

/**
 * Opens low ports and borrows addresses in an outer namespace, which runs nothing but that set-up
 * and the inner bubblewrap. The sandbox then has no rights over its network.
 */
export function withPreparedNetwork(bwrap: string, addresses: string[], inner: string[]): string[] {
  return [
    ['--unshare-user', '--unshare-net', '--uid', '0', '--gid', '0', '--cap-add', 'ALL'],
    ['--die-with-parent', '--dev-bind', '/', '/'],
    ['/bin/sh', '-c', SET_UP_NETWORK, 'sh', ...addresses, '--', bwrap, ...inner],
  ].flat();
}

function toolchainArguments({ node, npm, uv, python }: Toolchain): string[] {
  const prefix = dirname(dirname(node));
  // Another prefix, such as ~/.local, may hold much more than Node.
  const isOwnPrefix = existsSync(join(prefix, 'conda-meta'));
  return [
    ...show(node, '/opt/node/bin/node'),
    ...(isOwnPrefix ? show(join(prefix, 'lib'), '/opt/node/lib') : []),
    ...(npm ? show(dirname(dirname(npm)), '/opt/npm') : []),
    ...(npm ? ['--symlink', `/opt/npm/bin/${basename(npm)}`, '/opt/tools/npm'] : []),
    ...(uv ? show(uv, '/opt/tools/uv') : []),
    ...(python ? show(python, '/opt/python') : []),
  ];
}

function hideIfShown(folder: string): string[] {
  const path = existsSync(folder) ? realpathSync(folder) : '';
  const isShown = SYSTEM_PATHS.some((shown) => path.startsWith(`${shown}/`));
  return isShown ? ['--tmpfs', path, '--remount-ro', path] : [];
}

function show(source: string, target: string): string[] {
  return ['--ro-bind', source, target];
}
