// The programs that bubblewrap sandboxes need, found or installed when the first one starts.
import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type PackageProgram, SandboxFailure } from '../core/sandbox/driver.ts';
import type { Toolchain } from '../core/sandbox/drivers/bubblewrap-arguments.ts';
import { findOnPath, projectRoot } from './launcher/shell.js';

const CONDA_VERSIONS = { bubblewrap: '0.11.1', uv: '0.12.21', python: '3.13' };
type CondaName = keyof typeof CONDA_VERSIONS;

const prefixes = new Map<CondaName, Promise<string | undefined>>();

/** In a process of its own, since installing blocks. A miss is tried again the next time. */
function condaPrefix(name: CondaName): Promise<string | undefined> {
  const args = [join(projectRoot, 'cli/launcher/provide.js'), name, CONDA_VERSIONS[name]];
  const prefix =
    prefixes.get(name) ??
    promisify(execFile)(process.execPath, args).then(
      ({ stdout }) => stdout,
      () => void prefixes.delete(name),
    );
  prefixes.set(name, prefix);
  return prefix;
}

async function provide(program: string, name: CondaName, orElse: string): Promise<string> {
  const found = findOnPath(program);
  if (found) return realpathSync(found);
  const prefix = await condaPrefix(name);
  if (prefix) return join(prefix, 'bin', program);
  throw new SandboxFailure('no_driver', orElse);
}

export function provideBwrap(): Promise<string> {
  return provide(
    'bwrap',
    'bubblewrap',
    'Local servers need a sandbox. Start Docker, or install bubblewrap (apt install bubblewrap).',
  );
}

export function provideUv(): Promise<string> {
  return provide('uv', 'uv', 'Without Docker, a uvx server needs uv. Install it, or start Docker.');
}

export async function toolchainFor(runner: PackageProgram['runner']): Promise<Toolchain> {
  const node = realpathSync(process.execPath);
  const npm = [join(node, '../npm'), findOnPath('npm') ?? '']
    .filter((path) => existsSync(path))
    .map((path) => realpathSync(path))
    .find((path) => path.endsWith('/bin/npm-cli.js'));
  if (runner === 'npx') {
    if (npm) return { node, npm };
    throw new SandboxFailure('no_driver', 'Without Docker, an npx server needs npm. Install it.');
  }
  const uv = await provideUv();
  // The system's Python is often too old for today's servers, so it comes second.
  const python = await condaPrefix('python');
  if (python || existsSync('/usr/bin/python3')) return { node, npm, uv, python };
  throw new SandboxFailure('no_driver', 'Without Docker, a uvx server needs /usr/bin/python3.');
}
