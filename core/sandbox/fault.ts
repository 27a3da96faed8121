import type { ConnectionError } from '../connectors/probe.ts';
import type { SandboxFailureCode } from './driver.ts';
import type { Traces } from './model.ts';

const SHOWN_LINES = 30;

export const NO_WORKER = {
  code: 'sandbox_failed',
  message: 'No worker has taken the server up. Check that a worker and Temporal are running.',
} as const;

/** A sandbox's failure in the words that a remote server's has. */
export function connectionErrorOf(
  { code, message }: { code: SandboxFailureCode; message: string },
  { output = [], refusals = [] }: Partial<Traces> = {},
): ConnectionError {
  return {
    code: code === 'never_answered' ? 'timeout' : 'unreachable',
    message,
    suggestsOAuth: false,
    sandbox: { code, output: output.slice(-SHOWN_LINES), refusals },
  };
}
