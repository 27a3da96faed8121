import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { mongo } from 'mongoose';
import { NODE_FLAGS } from '../../cli/launcher/node.js';
import { cacheFolder } from '../../cli/launcher/shell.js';
import { adminClient } from './admin.ts';
import { addNamespace } from './namespaces.ts';
import { freePort } from './ports.ts';

const MAIN = fileURLToPath(new URL('../../cli/main.ts', import.meta.url));
const random = (bytes) => randomBytes(bytes).toString('hex');

/** Runs the `sluice` command with no settings but those given. */
export function spawnSluice(args, env) {
  const { PATH, HOME, XDG_CACHE_HOME, SLUICE_MONGOD_PATH, SLUICE_TEMPORAL_PATH } = process.env;
  const child = spawn(process.execPath, [...NODE_FLAGS, MAIN, ...args], {
    env: {
      PATH,
      HOME,
      XDG_CACHE_HOME,
      SLUICE_MONGOD_PATH,
      SLUICE_TEMPORAL_PATH,
      SLUICE_OFFLINE: '1',
      NODE_COMPILE_CACHE: join(cacheFolder, 'compiled'),
      // A local server would be installed from a real registry, on the machine's own engine.
      SLUICE_SANDBOX_DRIVER: 'off',
      ...env,
    },
    // As under the launcher, the channel stops Sluice if the test run dies.
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const run = {
    child,
    stdout: '',
    stderr: '',
    exited: once(child, 'close').then(([code]) => code),
  };
  child.stdout.setEncoding('utf8').on('data', (text) => (run.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (run.stderr += text));
  return run;
}

/** Runs a command to its end. */
export async function runSluice(args, env = {}) {
  const run = spawnSluice(args, env);
  return { code: await run.exited, stdout: run.stdout, stderr: run.stderr };
}

/** One real Sluice process. */
export class Sluice {
  #runs = [];
  #ownsFolder;

  constructor(env, args, ownsFolder) {
    this.env = env;
    this.args = args;
    this.#ownsFolder = ownsFolder;
    this.url = `http://127.0.0.1:${env.SLUICE_PORT}`;
    this.admin = adminClient(this.url, env.SLUICE_ADMIN_TOKEN);
  }

  get pid() {
    return this.#runs.at(-1).child.pid;
  }

  /** The exit code of its latest start, once there is one. */
  get exited() {
    return this.#runs.at(-1).exited;
  }

  /** All that it has printed and logged, over all its starts. */
  get output() {
    return this.#runs.map((run) => run.stdout + run.stderr).join('');
  }

  get setupLink() {
    return /http\S+\/setup#token=\S+/.exec(this.output)?.[0];
  }

  async start(env = {}) {
    const run = spawnSluice(this.args, { ...this.env, ...env });
    this.#runs.push(run);
    await new Promise((resolve, reject) => {
      run.child.stdout.on('data', () => run.stdout.includes('is ready') && resolve());
      void run.exited.then((code) =>
        reject(new Error(`Sluice exited with ${code}: ${run.stderr}`)),
      );
    });
    return this;
  }

  /** @returns the exit code */
  kill(signal = 'SIGKILL') {
    const run = this.#runs.at(-1);
    run.child.kill(signal);
    return run.exited;
  }

  async stop() {
    // Embedded servers need a clean stop; a process on shared ones has nothing to save.
    await this.kill(this.#ownsFolder ? 'SIGTERM' : 'SIGKILL');
    if (this.#ownsFolder) rmSync(this.env.SLUICE_DATA_DIR, { recursive: true, force: true });
  }

  /** Another process on the same MongoDB and Temporal. */
  async replica({ role, env } = {}) {
    const settings = { ...this.env, SLUICE_PORT: String(await freePort()), ...env };
    return new Sluice(settings, role ? ['start', '--role', role] : ['start'], false).start();
  }

  /** Another command, with this instance's settings. */
  command(args, env) {
    return runSluice(args, { ...this.env, ...env });
  }

  /** Looks straight into its database. Not for embedded ones. */
  async withDatabase(use) {
    await using client = new mongo.MongoClient(this.env.MONGODB_URI);
    return await use(client.db());
  }

  [Symbol.asyncDispose]() {
    return this.stop();
  }
}

/**
 * Starts Sluice with a database and a Temporal namespace of its own on the shared servers, or with
 * `embedded`, on servers of its own, as `npm start` does.
 */
export async function startSluice({ embedded = false, role, env } = {}) {
  const settings = {
    SLUICE_PORT: String(await freePort()),
    SLUICE_ADMIN_TOKEN: random(20),
    // A round starts by the clock, and would check a test's server at a moment it did not choose.
    CONNECTOR_CHECK_MIN: '0',
    ...(embedded
      ? { SLUICE_DATA_DIR: mkdtempSync(join(tmpdir(), 'sluice-data-')) }
      : await sharedSettings()),
    ...env,
  };
  return new Sluice(settings, role ? ['start', '--role', role] : ['start'], embedded).start();
}

export async function sharedSettings() {
  const name = `test-${random(6)}`;
  const address = process.env.SLUICE_TEST_TEMPORAL_ADDRESS;
  await addNamespace(name);
  return {
    MONGODB_URI: process.env.SLUICE_TEST_MONGODB_URI.replace('/sluice?', `/${name}?`),
    TEMPORAL_ADDRESS: address,
    TEMPORAL_NAMESPACE: name,
    SLUICE_SECRET_KEY: random(20),
  };
}
