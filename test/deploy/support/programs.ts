import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';
import { condaPackage } from '../../../cli/launcher/conda.js';
import { findOnPath } from '../../../cli/launcher/shell.js';

const PACKAGES = {
  'docker-compose': ['docker-compose', '5.5.1'],
  etcd: ['etcd', '3.4.16'],
  helm: ['kubernetes-helm', '4.2.0'],
  'kube-apiserver': ['kubernetes-server', '1.34.3'],
  'kube-controller-manager': ['kubernetes-server', '1.34.3'],
};

/** From conda-forge, or without micromamba from the PATH. */
export function program(name) {
  const prefix = condaPackage(...PACKAGES[name]);
  const path = prefix ? join(prefix, 'bin', name) : findOnPath(name);
  if (!path) throw new Error(`These tests need ${name}: install it, or micromamba.`);
  return path;
}

/** @returns what it printed; it throws with its stderr if it fails */
export async function run(command, args, options = {}) {
  return (await promisify(execFile)(command, args, { maxBuffer: 1e8, ...options })).stdout;
}

/** A folder and processes that last as long as the test file. */
export function useScratch() {
  const folder = mkdtempSync(join(tmpdir(), 'sluice-deploy-'));
  const started = [];
  const killAll = () => started.forEach((one) => one.signalGroup('SIGKILL'));
  process.once('exit', killAll);
  afterAll(async () => {
    killAll();
    await Promise.all(started.map(({ exited }) => exited));
    rmSync(folder, { recursive: true, force: true });
  });
  return {
    folder,
    path: (...names) => join(folder, ...names),
    start(command, args, options = {}) {
      const stdio = ['ignore', 'pipe', 'pipe'];
      const child = spawn(command, args, { cwd: folder, detached: true, stdio, ...options });
      const one = {
        child,
        output: '',
        exited: once(child, 'exit').then(([code]) => code),
        signalGroup(signal) {
          if (child.exitCode === null && !child.signalCode) process.kill(-child.pid!, signal);
        },
        /** Rejects with its output if it exits first. */
        printed: (text) =>
          new Promise((resolve, reject) => {
            const look = () => one.output.includes(text) && resolve(one.output);
            look();
            for (const stream of [child.stdout, child.stderr]) stream.on('data', look);
            child.on('close', () => reject(new Error(`${command} exited: ${one.output}`)));
          }),
      };
      for (const stream of [child.stdout, child.stderr])
        stream.setEncoding('utf8').on('data', (text) => (one.output += text));
      started.push(one);
      return one;
    },
  };
}
