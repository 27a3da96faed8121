import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import { closeSync, existsSync, openSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { StartupError } from '../../core/problem.ts';
import type { DataFolder } from './data-folder.ts';

const RESTART_MS = 1_000;
const STOP_GRACE_MS = 10_000;
const READY_WITHIN_MS = 120_000;
const POLL_MS = 50;

interface Command {
  program: string;
  /** One of them must lie in the data folder: that is how a later start knows the process. */
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** A server that Sluice runs for itself, and starts again if it dies. */
export class Child implements AsyncDisposable {
  readonly #name: string;
  readonly #folder: DataFolder;
  readonly #log: Logger;
  #process: ChildProcess | undefined;
  #restart: NodeJS.Timeout | undefined;
  #supervised = false;

  constructor(name: string, folder: DataFolder, log: Logger) {
    this.#name = name;
    this.#folder = folder;
    this.#log = log;
  }

  /** Ends the recorded process: ours, or one that outlived a `kill -9` and still holds the folder. */
  async stop(): Promise<void> {
    this.#supervised = false;
    clearTimeout(this.#restart);
    const pid = Number(this.#folder.read(`${this.#name}.pid`));
    // The number may belong to a stranger by now.
    const isRunning = () => pid > 0 && commandLineOf(pid).includes(this.#folder.path(this.#name));
    const killAt = Date.now() + STOP_GRACE_MS;
    if (isRunning()) signal(pid, 'SIGTERM');
    while (isRunning()) {
      if (Date.now() > killAt) signal(pid, 'SIGKILL');
      await sleep(POLL_MS);
    }
    rmSync(this.#folder.path(`${this.#name}.pid`), { force: true });
  }

  /** Resolves once `check` does, and from then on keeps the server running. */
  async start(command: Command, check: () => Promise<unknown>): Promise<void> {
    const logFile = this.#folder.path(`${this.#name}.log`);
    if (existsSync(logFile)) renameSync(logFile, `${logFile}.1`);
    this.#spawn(command);

    const giveUpAt = Date.now() + READY_WITHIN_MS;
    while (
      !(await check().then(
        () => true,
        () => false,
      ))
    ) {
      if (!this.#process || Date.now() > giveUpAt)
        throw new StartupError(`The embedded ${this.#name} did not start; ${logFile} says why.`);
      await sleep(POLL_MS);
    }
    this.#supervised = true;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  #spawn(command: Command): void {
    const output = openSync(this.#folder.path(`${this.#name}.log`), 'a', 0o600);
    // In a process group of its own, so that Ctrl-C lets calls finish before their database goes.
    const child = spawn(command.program, command.args, {
      detached: true,
      env: { PATH: process.env.PATH, HOME: this.#folder.root, ...command.env },
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    this.#process = child;
    if (child.pid) this.#folder.write(`${this.#name}.pid`, String(child.pid));

    child.on('error', (error) =>
      this.#log.error({ err: error }, `The embedded ${this.#name} cannot be run`),
    );
    child.once('close', () => {
      this.#process = undefined;
      if (!this.#supervised) return;
      this.#log.error(`The embedded ${this.#name} stopped, and is being started again`);
      this.#restart = setTimeout(() => this.#spawn(command), RESTART_MS);
    });
  }
}

function commandLineOf(pid: number): string {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-ww', '-o', 'command=', '-p', String(pid)], { encoding: 'utf8' })
      .stdout;
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
  } catch {
    return '';
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch {
    // It ended by itself in between.
  }
}
