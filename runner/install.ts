import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { printLines, startChild } from './child.ts';
import {
  type Emit,
  type InstallJob,
  type Outcome,
  type Package,
  PACKAGE_FOLDER,
} from './protocol.ts';
import { askRegistry } from './registry.ts';

const COMPLETE_MARK = join(PACKAGE_FOLDER, '.installed');
const VENV = join(PACKAGE_FOLDER, 'venv');
const NOT_FOUND =
  /^npm error code (E404|ETARGET)|not found in the package registry|there is no version of/;
const QUIET_CLIENTS = {
  NO_COLOR: '1',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
  npm_config_fetch_retries: '1',
  UV_NO_WRAP: '1',
  UV_LINK_MODE: 'copy',
  UV_PYTHON_DOWNLOADS: 'never',
};

export const BIN_FOLDERS = {
  npx: join(PACKAGE_FOLDER, 'node_modules/.bin'),
  uvx: join(VENV, 'bin'),
};

/** Runs nothing of the package if a whole install is there already. */
export async function install(job: InstallJob, emit: Emit): Promise<Outcome> {
  if (existsSync(COMPLETE_MARK)) return { type: 'installed' };
  for (const leftover of readdirSync(PACKAGE_FOLDER))
    rmSync(join(PACKAGE_FOLDER, leftover), { recursive: true, force: true });

  const { runner, spec } = job.package;
  const registry =
    job.registry ?? (await askRegistry(job.package, runner === 'npx' ? 'npm' : 'uv'));
  emit({ type: 'installing', registry });
  const steps = {
    npx: [['npm', 'install', '--prefix', PACKAGE_FOLDER, '--', spec]],
    uvx: [
      ['uv', 'venv', '--quiet', '--python', 'python3', VENV],
      // Python cannot cache its byte code later, on a read-only disk.
      ['uv', 'pip', 'install', '--compile-bytecode', '--python', VENV, '--', spec],
    ],
  };
  const env = { ...QUIET_CLIENTS, npm_config_registry: registry, UV_DEFAULT_INDEX: registry };
  let isMissing = false;
  const print = (line: string) => {
    isMissing ||= NOT_FOUND.test(line);
    emit({ type: 'output', line });
  };
  for (const step of steps[runner]) {
    const { child, exit } = startChild(step, env, print);
    child.stdin.end();
    printLines(child.stdout, print);
    const ending = await exit;
    if (ending.code !== 0)
      return isMissing ? { type: 'not_found' } : { type: 'install_failed', ...ending };
  }
  writeFileSync(COMPLETE_MARK, '');
  return { type: 'installed' };
}

/** The program that npx or uvx would run. */
export function findCommand(installed: Package): string | undefined {
  const { runner, name, entry } = installed;
  const defaults = runner === 'npx' ? [npmCommand(name)] : [name, pythonName(name)];
  return (entry ? [entry] : defaults)
    .map((command) => join(BIN_FOLDERS[runner], command))
    .find((path) => existsSync(path));
}

export function pythonName(name: string): string {
  return name.toLowerCase().replaceAll(/[-_.]+/g, '-');
}

function npmCommand(name: string): string {
  const manifest = readFileSync(join(PACKAGE_FOLDER, 'node_modules', name, 'package.json'), 'utf8');
  const { bin } = JSON.parse(manifest) as { bin?: string | Record<string, string> };
  const commands = typeof bin === 'object' ? bin : {};
  const isOneProgram = new Set(Object.values(commands)).size === 1;
  return basename((isOneProgram && Object.keys(commands)[0]) || name);
}
