// Why a sandbox ended, in words for an admin.
import type { Outcome } from '../../../runner/protocol.ts';
import { type Cell, SandboxFailure, type SandboxSpec } from '../driver.ts';

const MIB = 1024 * 1024;

export interface Ending extends Awaited<Cell['exited']> {
  /** Nothing if the runner went without a word. */
  outcome: Outcome | undefined;
  wasReady: boolean;
}

export function failureOf(ending: Ending, spec: SandboxSpec): SandboxFailure {
  const { outcome, exceeded, detail, wasReady } = ending;
  const { program, limits } = spec;
  const source = program.runner === 'image' ? program.image : program.package;
  const stopped = (how: string) =>
    wasReady
      ? new SandboxFailure('crashed', `The server ${how}.`)
      : new SandboxFailure(
          'exited_at_start',
          `The server ${how} before it answered. Check its arguments, variables and output.`,
        );
  if (exceeded === 'memory') {
    return new SandboxFailure(
      'out_of_memory',
      `The server ran out of memory: it may use ${Math.round(limits.memoryBytes / MIB)} MiB. Raise MCP_STDIO_MEM if it needs more.`,
    );
  }
  if (exceeded === 'pids') return stopped(`went past ${limits.pids} processes and threads`);

  switch (outcome?.type) {
    case 'not_found':
      return new SandboxFailure(
        'package_not_found',
        `The registry does not have ${source}, or a package that it needs. Check the name and the version.`,
      );
    case 'install_failed':
      return new SandboxFailure(
        'install_failed',
        `Installing ${source} failed: the package client ${howItEnded(outcome)}. Its output says why.`,
      );
    case 'no_command':
      return new SandboxFailure(
        'install_failed',
        `${source} has no command of the expected name. Set the entry to one of its commands.`,
      );
    case 'handshake_refused':
      return new SandboxFailure('exited_at_start', 'The server refused the MCP handshake.');
    case 'exited':
      return stopped(howItEnded(outcome));
    case 'installed':
    case undefined:
      if (wasReady) return stopped('ended with its sandbox');
      return sandboxFailed(detail || 'the runner ended without a word');
  }
}

export function sandboxFailed(cause: string): SandboxFailure {
  return new SandboxFailure('sandbox_failed', `The sandbox could not run: ${cause.trim()}`);
}

export function timedOut(installing: boolean, timeoutMs: number): SandboxFailure {
  const seconds = Math.round(timeoutMs / 1000);
  return installing
    ? new SandboxFailure('install_failed', `The install did not finish in ${seconds} s.`)
    : new SandboxFailure(
        'never_answered',
        `The server started, but did not answer in ${seconds} s. It may need a longer time-out, or an argument to speak MCP on stdio.`,
      );
}

function howItEnded({ code, signal }: { code: number | null; signal: string | null }): string {
  if (signal) return `was ended by ${signal}`;
  return code === null ? 'exited' : `exited with code ${code}`;
}
