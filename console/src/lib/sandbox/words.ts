import type { Reply } from '../api/types.ts';
import { count } from '../format.ts';
import type { Tone } from '../ui/types.ts';

export type Sandbox = Reply<'GET /api/connectors/{name}/sandbox'>;
export type FailureCode = NonNullable<Sandbox['failure']>['code'];

export const SHARED_STATE =
  'A local server is one process, and all its agents share its state: what one stores there, another can read. It is lost whenever the server stops.';

export const STATES: Record<Sandbox['state'], { label: string; tone?: Tone }> = {
  waiting: { label: 'Waiting for a worker', tone: 'accent' },
  starting: { label: 'Starting', tone: 'accent' },
  running: { label: 'Running', tone: 'success' },
  idle: { label: 'Idle' },
  failed: { label: 'Failed', tone: 'danger' },
  stopped: { label: 'Stopped' },
};

export const STAGES: Record<NonNullable<Sandbox['stage']>, string> = {
  preparing: 'Preparing the sandbox',
  installing: 'Installing',
  starting: 'Starting the server',
};

export const FAILURES: Record<FailureCode, string> = {
  no_driver: 'There is no sandbox to run it in',
  package_not_found: 'The package was not found',
  install_failed: 'The install failed',
  exited_at_start: 'The server exited at its start',
  never_answered: 'The server never answered',
  out_of_memory: 'The server ran out of memory',
  crashed: 'The server crashed',
  sandbox_failed: 'The sandbox failed',
};

export function idleLabel(seconds: number | null): string {
  if (seconds === null) return 'Keep running';
  if (seconds % 3_600 === 0) return `Stop after ${count(seconds / 3_600, 'hour')}`;
  return `Stop after ${seconds % 60 === 0 ? count(seconds / 60, 'minute') : count(seconds, 'second')}`;
}
