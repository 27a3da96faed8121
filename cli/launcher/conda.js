import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { withLock } from './lock.js';
import { cacheFolder, findOnPath, runStep } from './shell.js';

/**
 * Installs one conda-forge package into the cache, once.
 * @param {string} name
 * @param {string} version
 * @returns {string | undefined} its prefix, or nothing on a machine without micromamba
 */
export function condaPackage(name, version) {
  const prefix = join(cacheFolder, `${name}-${version}`);
  const completeMark = join(prefix, '.complete');
  if (existsSync(completeMark)) return prefix;

  const micromamba = findOnPath('micromamba');
  if (!micromamba) return undefined;
  withLock(`${prefix}.lock`, () => {
    if (existsSync(completeMark)) return;
    rmSync(prefix, { recursive: true, force: true });
    runStep(`Installing ${name} ${version}`, micromamba, [
      'create',
      '--yes',
      `--prefix=${prefix}`,
      '--override-channels',
      '--channel=conda-forge',
      `${name}=${version}`,
    ]);
    writeFileSync(completeMark, '');
  });
  return prefix;
}
