// Asks the package clients for a current version, so that their own registry settings apply.
import { type ExecFileException, execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { maxSatisfying as newestPythonVersion } from '@renovatebot/pep440';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import semver from 'semver';
import { type PackageSpec, parsePackageSpec, type Runner } from '../connectors/package-spec.ts';

const LOOKUP_MS = 30_000;
const MAX_WAITING = 200;

type Wanted = Pick<PackageSpec, 'name' | 'wanted'>;

const inTurn = pLimit(4);
const found = new LRUCache<string, string, () => Promise<string | undefined>>({
  max: 2_000,
  ttl: 10 * 60_000,
  fetchMethod: (_key, _stale, { context }) => inTurn(context),
});

/** The newest version in the wanted range, or null if no client can tell. It runs no package. */
export async function currentVersion(runner: Runner, spec: Wanted): Promise<string | null> {
  if (inTurn.pendingCount >= MAX_WAITING) return null;
  const context = () => (runner === 'npx' ? askNpm(spec) : askUvOrPip(spec));
  const key = JSON.stringify([runner, spec.name, spec.wanted]);
  return (await found.fetch(key, { context }).catch(() => undefined)) ?? null;
}

async function askNpm({ name, wanted = 'latest' }: Wanted): Promise<string | undefined> {
  const flags = ['--json', '--fetch-retries=0', '--no-update-notifier'];
  const output = await run('npm', ['view', ...flags, '--', `${name}@${wanted}`, 'version']);
  const versions = [JSON.parse(output) as string | string[]].flat();
  return semver.maxSatisfying(versions, '*', { includePrerelease: true }) ?? undefined;
}

async function askUvOrPip(spec: Wanted): Promise<string | undefined> {
  const plain = { ...spec, name: spec.name.replace(/\[.*/, '') };
  try {
    return await askUv(plain);
  } catch (error) {
    if ((error as ExecFileException).code !== 'ENOENT') throw error;
    return askPip(plain);
  }
}

async function askUv({ name, wanted = '' }: Wanted): Promise<string | undefined> {
  // Building a source package to read its version would run its code.
  const flags = [
    '--no-build',
    '--no-deps',
    '--no-header',
    '--no-annotate',
    '--python-version=3.13',
  ];
  const output = await run('uv', ['pip', 'compile', '--quiet', ...flags, '-'], name + wanted);
  return parsePackageSpec('uvx', output.trim())?.version ?? undefined;
}

async function askPip({ name, wanted = '>=0.dev0' }: Wanted): Promise<string | undefined> {
  const flags = ['--pre', '--ignore-requires-python', '--disable-pip-version-check', '--no-input'];
  const output = await run('pip3', ['index', 'versions', '--retries=0', ...flags, '--', name]);
  const versions = /^Available versions: (.+)$/m.exec(output)?.[1]?.split(', ') ?? [];
  const newest = (prereleases: boolean) => newestPythonVersion(versions, wanted, { prereleases });
  return newest(false) ?? newest(true) ?? undefined;
}

async function run(program: string, args: string[], input = ''): Promise<string> {
  // Outside any project, whose own settings would apply.
  const options = { cwd: homedir(), timeout: LOOKUP_MS, killSignal: 'SIGKILL' } as const;
  const running = promisify(execFile)(program, args, options);
  running.child.stdin?.on('error', () => {}).end(input);
  return (await running).stdout;
}
