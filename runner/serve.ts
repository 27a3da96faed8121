import type { Duplex, Readable, Writable } from 'node:stream';
import { Bridge } from './bridge.ts';
import { type Exit, startChild } from './child.ts';
import { openDoor } from './door.ts';
import { shareCertificates } from './environment.ts';
import { greet } from './handshake.ts';
import { BIN_FOLDERS, findCommand } from './install.ts';
import type { Emit, Outcome, ServeJob } from './protocol.ts';

/** What to do with the streams that Sluice opens. Each is set once it can be served. */
export type StreamHandlers = Partial<Record<'mcp' | 'stdio', (stream: Duplex) => void>>;

interface Server {
  stdin: Writable;
  stdout: Readable;
  exit: Promise<Exit>;
}

/** Resolves when the server is of no more use. */
export async function serve(job: ServeJob, handlers: StreamHandlers, emit: Emit): Promise<Outcome> {
  const server = job.command ? startPackage(job.command, emit) : await image(job, handlers, emit);
  if (!server) return { type: 'no_command' };
  const exited = server.exit.then((exit): Outcome => ({ type: 'exited', ...exit }));

  const bridge = new Bridge(server.stdin, server.stdout, emit);
  const served = greet(bridge, job, emit).then((greeting): Outcome | Promise<Outcome> => {
    if (!greeting) return { type: 'handshake_refused' };
    handlers.mcp = openDoor(bridge, greeting, job.token);
    emit({ type: 'ready' });
    return exited;
  });
  return Promise.race([served, exited]);
}

function startPackage(command: NonNullable<ServeJob['command']>, emit: Emit): Server | undefined {
  const program = findCommand(command.package);
  if (!program) return undefined;
  // A PATH from someone's own machine would hide Node and Python.
  const PATH = `${BIN_FOLDERS[command.package.runner]}:${process.env.PATH}`;
  const { child, exit } = startChild([program, ...command.args], { ...command.env, PATH }, (line) =>
    emit({ type: 'output', line }),
  );
  return { stdin: child.stdin, stdout: child.stdout, exit };
}

async function image(job: ServeJob, handlers: StreamHandlers, emit: Emit): Promise<Server> {
  shareCertificates(job.certificates);
  const stdio = await new Promise<Duplex>((resolve) => {
    handlers.stdio = resolve;
    emit({ type: 'listening' });
  });
  const exit = new Promise<Exit>((resolve) => {
    const unknown = () => resolve({ code: null, signal: null });
    stdio.on('end', unknown).on('close', unknown);
  });
  return { stdin: stdio, stdout: stdio, exit };
}
