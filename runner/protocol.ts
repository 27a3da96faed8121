// What Sluice and the runner say to each other. Sluice is the HTTP/2 client, and opens:
//   /job          sends the job, and gets events, one JSON text a line
//   /mcp          one HTTP/1.1 connection to the bridge
//   /egress/ID    the connection that a `dial` event asked for, or why there is none
//   /stdio        the stdin and stdout of an image's server
import type { JsonObject } from '../core/json/value.ts';

export const PACKAGE_FOLDER = '/opt/package';
/** An image's container sees this folder of its runner, read-only. */
export const SHARED_FOLDER = '/opt/sluice-shared';
export const PROXY = { host: '127.77.0.1', port: 18_128 };
export const MAX_OUTPUT_LINE_BYTES = 16 * 1024;
/** Set on an /egress stream that carries no connection: the status to tell the proxy's client. */
export const REFUSAL_HEADER = 'sluice-refusal';
/** On the bridge: a reply that stays open while the server takes calls. It has this header. */
export const ALIVE_PATH = '/alive';
export const RUNNER_HEADER = 'sluice-runner';
/** On the bridge, followed by milliseconds: answered once the server has had no call for so long. */
export const IDLE_PATH = '/idle/';

/** Node's top compiler, inlining and threads would cost about 15 MB. The Dockerfile has these too. */
export const NODE_FLAGS = [
  '--max-semi-space-size=1',
  '--no-turbofan',
  '--no-maglev-inlining',
  '--single-threaded',
  '--expose-gc',
];

const WINDOW_BYTES = 1024 * 1024;
export const SESSION_WINDOW_BYTES = 16 * WINDOW_BYTES;
export const SESSION_OPTIONS = {
  settings: { initialWindowSize: WINDOW_BYTES, maxFrameSize: WINDOW_BYTES },
  maxSessionMemory: 1024,
};

export interface Target {
  host: string;
  port: number;
}

/** Where the runner listens in a declared host's place, for clients that know no proxy. */
export interface DirectRoute extends Target {
  address: string;
}

export interface Package {
  runner: 'npx' | 'uvx';
  name: string;
  spec: string;
  entry?: string;
}

interface JobBase {
  routes: DirectRoute[];
  /** The certificate authorities that Sluice trusts, as PEM. */
  certificates: string;
}

export interface InstallJob extends JobBase {
  phase: 'install';
  package: Package;
  /** Left out when Sluice's machine has no such package client to ask. */
  registry?: string;
}

export interface Handshakes {
  initialize: JsonObject;
  /** For a server that has no `initialize`: the `_meta` of each request. */
  envelope: JsonObject;
}

export interface ServeJob extends JobBase, Handshakes {
  phase: 'serve';
  token: string;
  /** Left out for an image, whose server comes by /stdio. */
  command?: { package: Package; args: string[]; env: Record<string, string> };
}

export type Job = InstallJob | ServeJob;

export type Outcome =
  | { type: 'installed' | 'not_found' | 'no_command' | 'handshake_refused' }
  | { type: 'install_failed' | 'exited'; code: number | null; signal: string | null };

export type RunnerEvent =
  | { type: 'installing'; registry: string }
  | { type: 'listening' | 'ready' | 'tools_changed' }
  | { type: 'output'; line: string }
  | ({ type: 'dial'; id: number } & Target)
  | { type: 'lookup'; host: string }
  | Outcome;

export type Emit = (event: RunnerEvent) => void;
