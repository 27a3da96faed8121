// The launcher runs on Node 20 before any package is installed, so it imports only Node itself.
import { spawnSync } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../..', import.meta.url));

/** The built form of Sluice, which the npm package and the image ship. */
export const packageFolder = join(projectRoot, 'build', 'package');

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'sluice');

/** A fault of the machine that the user can mend. It is shown as one sentence, with no stack. */
export class SetupError extends Error {}

/** @param {string} message */
export function announce(message) {
  process.stderr.write(`sluice: ${message}\n`);
}

/**
 * @param {string} program
 * @returns {string | undefined}
 */
export function findOnPath(program) {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, program)).find(isExecutable);
}

/** @param {string} path */
function isExecutable(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * Runs one set-up step, and shows its output only if it fails.
 * @param {string} purpose
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd?: string, env?: Record<string, string | undefined> }} [options]
 */
export function runStep(purpose, program, args, { cwd = projectRoot, env } = {}) {
  announce(`${purpose}…`);
  const step = spawnSync(program, args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (step.status === 0) return;
  process.stderr.write(step.error?.message ?? step.stdout + step.stderr);
  throw new SetupError(`${purpose} failed; its output is above.`);
}
