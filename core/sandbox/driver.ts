// What the rest of Sluice knows of sandboxes. `driverOver` (drivers/confined.ts) makes a driver
// from a `Confinement`, the small part that differs between Docker, bubblewrap and Kubernetes.
import type { Duplex } from 'node:stream';
import type { Runner } from '../connectors/package-spec.ts';
import type { JsonObject } from '../json/value.ts';

type DriverName = 'docker' | 'bubblewrap' | 'kubernetes';

/** Secrets stand revealed in `args` and `env`, which go only to the server's process. */
interface Invocation {
  args: string[];
  env: Record<string, string>;
}

export type PackageProgram = { runner: Runner; package: string; entry?: string } & Invocation;

/** `image` is `name@sha256:…`. `args` replace the image's command, unless there are none. */
export type ImageProgram = { runner: 'image'; image: string } & Invocation;

export interface SandboxLimits {
  memoryBytes: number;
  tmpBytes: number;
  cpus: number;
  /** Processes and threads. */
  pids: number;
  /** How long a started server may take to answer `initialize`. Installing has its own limit. */
  startTimeoutMs: number;
}

export interface SandboxSpec {
  /** The connector's name. A second start under it replaces the first, unless temporary. */
  name: string;
  program: PackageProgram | ImageProgram;
  /** `host` (ports 80 and 443), `host:port` or `*.domain`, besides the package registry. */
  egress: string[];
  /** What the server is told that its client can do. */
  capabilities?: JsonObject;
  token: string;
  limits: SandboxLimits;
  /** Gets a name and an install of its own, and both go when it ends. */
  temporary: boolean;
}

export const SANDBOX_STAGES = ['preparing', 'installing', 'starting'] as const;
export type SandboxStage = (typeof SANDBOX_STAGES)[number];

export interface RefusedHost {
  host: string;
  /** Unknown when the server only looked the name up. */
  port?: number;
  /** Declaring the host helps only when it is `undeclared`. */
  reason: 'undeclared' | 'forbidden_address';
}

export interface SandboxEvents {
  stage(stage: SandboxStage): void;
  /** A line of stderr, of banner text on stdout, or of the install. Secrets are not masked. */
  output(line: string): void;
  refused(refusal: RefusedHost): void;
  /** The server sent `notifications/tools/list_changed`. */
  toolsChanged?(): void;
}

export const SANDBOX_FAILURE_CODES = [
  'no_driver',
  'package_not_found',
  'install_failed',
  'exited_at_start',
  'never_answered',
  'out_of_memory',
  // It ended after it had started.
  'crashed',
  // The engine or the runner failed, not the server.
  'sandbox_failed',
] as const;
export type SandboxFailureCode = (typeof SANDBOX_FAILURE_CODES)[number];

/** Its message is for an admin, and holds nothing that the server printed. */
export class SandboxFailure extends Error {
  readonly code: SandboxFailureCode;

  constructor(code: SandboxFailureCode, message: string) {
    super(message);
    this.code = code;
  }
}

export interface Sandbox {
  /** Speaks legacy Streamable HTTP, and wants `Authorization: Bearer <token>`. */
  url: string;
  /** Resolves once all is cleared away: to why it ended, or to nothing if it was stopped. */
  ended: Promise<SandboxFailure | undefined>;
  /** Keeps the install, unless temporary. */
  stop(): Promise<void>;
}

/** Belongs to one instance of Sluice, and touches nothing of another's. */
export interface SandboxDriver {
  /** @throws a `no_driver` failure that says what to install */
  name(): Promise<DriverName>;
  /**
   * Resolves once the server is initialized; `signal` counts only until then.
   * @throws a `SandboxFailure` or the signal's reason, with nothing left behind
   */
  start(spec: SandboxSpec, events: SandboxEvents, signal: AbortSignal): Promise<Sandbox>;
  /** Removes the connector's sandbox and its kept install. */
  remove(name: string): Promise<void>;
  /** Removes what a killed Sluice left, and all of the connectors that are not named. */
  removeOrphans(keep: string[]): Promise<void>;
}

/**
 * One confined runner. `install` may write /opt/package, gets no secret, and exits 0 when done;
 * `serve` has that folder read-only. Both need a writable /tmp and no network.
 *
 * The runner image's entry point speaks on stdin and stdout. With `SLUICE_RUNNER_PORT` and
 * `SLUICE_RUNNER_TOKEN` (the spec's token) it listens on TCP instead, and `channel` is a socket to
 * that port: in a pod, `install` is the init container and `serve` the main one. The job, secrets
 * and egress all pass through the channel, and the runner exits when it closes. `hostAliases`
 * (egress/routes.ts) gives the lines for /etc/hosts.
 */
export interface Cell {
  channel: Duplex;
  /** Never rejects. `detail` is what the engine or the runner said, if it failed. */
  exited: Promise<{ exceeded?: 'memory' | 'pids'; detail?: string }>;
  /** Resolves once the cell is gone. May be called again. */
  destroy(): Promise<void>;
  /** For an image: starts its server beside the runner, and gives its stdin and stdout. */
  attach?(env: Record<string, string>, onStderr: (chunk: Buffer) => void): Promise<AttachedServer>;
}

export interface AttachedServer {
  stdio: Duplex;
  exitCode: Promise<number | null>;
}

export type Phase = 'install' | 'serve';

/** A sandbox's share of the engine, from its first cell to its last. */
export interface Site {
  open(phase: Phase): Promise<Cell>;
  release(options: { keepInstall: boolean }): Promise<void>;
}

export interface Confinement extends Pick<SandboxDriver, 'remove' | 'removeOrphans'> {
  readonly name: DriverName;
  prepare(spec: SandboxSpec, events: SandboxEvents, signal: AbortSignal): Promise<Site>;
}
