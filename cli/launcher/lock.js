import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';

const RETRY_MS = 100;

/**
 * Runs a task while no other process runs one under the same lock. The lock is a link to its
 * holder's pid, which makes taking it and signing it one step.
 * @param {string} path
 * @param {() => void} task
 */
export function withLock(path, task) {
  mkdirSync(dirname(path), { recursive: true });
  while (!take(path)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, RETRY_MS);
  try {
    task();
  } finally {
    rmSync(path, { force: true });
  }
}

/** @param {string} path */
function take(path) {
  try {
    symlinkSync(String(process.pid), path);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
    if (isAbandoned(path)) rmSync(path, { force: true });
    return false;
  }
}

/** @param {string} path */
function isAbandoned(path) {
  try {
    const holder = Number(readlinkSync(path));
    process.kill(holder, 0);
    // A restarted container gives out the same pids again.
    return holder === process.pid;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}

/** @param {unknown} error */
function codeOf(error) {
  return /** @type {NodeJS.ErrnoException} */ (error).code;
}
