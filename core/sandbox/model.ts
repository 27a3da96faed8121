import type { RefusedHost, SandboxFailureCode, SandboxStage } from './driver.ts';

/** `waiting` is for a worker to take it up, and `failed` for its next attempt. */
export const SANDBOX_STATES = [
  'waiting',
  'starting',
  'running',
  'idle',
  'failed',
  'stopped',
] as const;
export type SandboxState = (typeof SANDBOX_STATES)[number];

export interface Refusal extends RefusedHost {
  count: number;
  lastAt: Date;
}

/** What a server printed and tried to reach, with its secrets masked. */
export interface Traces {
  output: string[];
  refusals: Refusal[];
}

export interface SandboxFault extends Traces {
  code: SandboxFailureCode;
}

/** How a connector's sandbox, or a trial's, is doing. It grants nothing, so it stays out of the snapshot. */
export interface SandboxStatus extends Partial<Traces> {
  /** The connector's name, or for a trial its `trialKey`. */
  _id: string;
  state: SandboxState;
  stage?: SandboxStage;
  /** The connector's. */
  uid?: string;
  /** The process that runs it, and keeps its install. */
  lease?: string;
  /** New at each start. The holder writes only while this is its own, and stops when it is not. */
  run?: string;
  /** The fingerprint of the plan that was last started. */
  plan?: string;
  url?: string;
  driver?: string;
  startedAt?: Date;
  /** The last one. It stays through the next start, to say why there was one. */
  failure?: { code: SandboxFailureCode; message: string; at: Date };
  failuresInARow?: number;
  retryAt?: Date;
  /** For a trial: what to run, sealed, and when to give it up. */
  sealedPlan?: string;
  expiresAt?: Date;
}

/** No connector's name has a dot. */
export function trialKey(id: string): string {
  return `test.${id}`;
}
