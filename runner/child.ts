import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { environmentWith } from './environment.ts';
import { outputReader } from './lines.ts';

/** A grandchild may hold the pipes open long after the child has gone. */
const LAST_OUTPUT_MS = 1_000;

export interface Exit {
  code: number | null;
  signal: string | null;
}

export function startChild(
  [program = '', ...args]: string[],
  env: Record<string, string>,
  print: (line: string) => void,
): { child: ChildProcessWithoutNullStreams; exit: Promise<Exit> } {
  const child = spawn(program, args, {
    cwd: '/tmp',
    env: environmentWith({ PATH: process.env.PATH ?? '', ...env }),
  });
  child.stdin.on('error', () => {});
  printLines(child.stderr, print);
  const exit = new Promise<Exit>((resolve) => {
    child.on('error', (error) => print(error.message));
    child.on('exit', (code, signal) => setTimeout(resolve, LAST_OUTPUT_MS, { code, signal }));
    child.on('close', (code, signal) => resolve({ code, signal }));
  });
  return { child, exit };
}

export function printLines(stream: Readable, print: (line: string) => void): void {
  const { write, end } = outputReader(print);
  stream.on('data', write).on('end', end);
}
