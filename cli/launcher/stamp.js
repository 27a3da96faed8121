import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { projectRoot } from './shell.js';

/**
 * Runs `make` unless it already ran on inputs with the same content.
 * @param {string} stampFile where the inputs' digest is kept, beside what `make` makes
 * @param {string[]} inputs files and folders of the project
 * @param {() => void} make
 */
export function whenChanged(stampFile, inputs, make) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesAt)) {
    hash.update(file).update(readFileSync(join(projectRoot, file)));
  }
  const digest = hash.digest('hex');
  const stamp = join(projectRoot, stampFile);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === digest) return;

  make();
  mkdirSync(dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesAt(path) {
  const absolute = join(projectRoot, path);
  if (!statSync(absolute).isDirectory()) return [path];
  return readdirSync(absolute)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .toSorted()
    .flatMap((name) => filesAt(join(path, name)));
}
