// The runner: does one job for Sluice inside a sandbox, and exits when Sluice hangs up.
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { createServer as createTcpServer, Socket } from 'node:net';
import { Duplex } from 'node:stream';
import { json } from 'node:stream/consumers';
import { Egress } from './egress.ts';
import { trustCertificates } from './environment.ts';
import { install } from './install.ts';
import { collectIfDue } from './memory.ts';
import {
  type Emit,
  type Job,
  REFUSAL_HEADER,
  type RunnerEvent,
  SESSION_OPTIONS,
  SESSION_WINDOW_BYTES,
} from './protocol.ts';
import { serve, type StreamHandlers } from './serve.ts';
import { asSocket, writingBuffers } from './streams.ts';
import { bearerCheck } from './token.ts';

/** Past this, a server prints faster than Sluice reads, and only its last lines are kept. */
const MAX_UNSENT_BYTES = 256 * 1024;
const MAX_HELD_LINES = 200;

const { SLUICE_RUNNER_PORT: port, SLUICE_RUNNER_TOKEN: token, SLUICE_RUNNER_FD: fd } = process.env;
if (port && !token) throw new Error('SLUICE_RUNNER_PORT needs SLUICE_RUNNER_TOKEN.');
const isSluice = token ? bearerCheck(token) : () => true;

const handlers: StreamHandlers = {};
let egress: Egress | undefined;
let hasJob = false;
process.exitCode = 1;

async function work(control: ServerHttp2Stream): Promise<void> {
  control.session?.on('close', () => process.exit());
  const held: RunnerEvent[] = [];
  const send: Emit = (event) => {
    if (control.writable) control.write(Buffer.from(`${JSON.stringify(event)}\n`));
  };
  const sendHeld = () => held.splice(0).forEach(send);
  control.on('drain', sendHeld);
  const emit: Emit = (event) => {
    const isBehind = held.length > 0 || control.writableLength > MAX_UNSENT_BYTES;
    if (event.type !== 'output' || !isBehind) send(event);
    else if (held.push(event) > MAX_HELD_LINES) held.shift();
  };
  const job = (await json(control.iterator({ destroyOnReturn: false }))) as Job;
  trustCertificates(job.certificates);
  egress = new Egress(emit);
  await egress.listen(job.routes);
  const outcome = await (job.phase === 'install' ? install(job, emit) : serve(job, handlers, emit));
  if (outcome.type === 'installed') process.exitCode = 0;
  sendHeld();
  send(outcome);
}

// Every call that Sluice gives up resets a stream, which is no attack here.
const tunnel = createServer({ ...SESSION_OPTIONS, streamResetBurst: 1e9 });
tunnel.on('session', (session) => session.setLocalWindowSize(SESSION_WINDOW_BYTES));
tunnel.on('stream', (stream: ServerHttp2Stream, headers) => {
  stream.on('error', () => {});
  if (!isSluice(headers.authorization))
    return stream.respond({ ':status': 401 }, { endStream: true });
  stream.respond();
  const [, kind, id] = (headers[':path'] ?? '').split('/');
  if (kind === 'job' && !hasJob) {
    hasJob = true;
    void work(stream);
  } else if (kind === 'egress')
    egress?.settle(Number(id), writingBuffers(stream), Number(headers[REFUSAL_HEADER]));
  else if (kind === 'mcp' && handlers.mcp) handlers.mcp(writingBuffers(stream));
  else if (kind === 'stdio' && handlers.stdio) handlers.stdio(writingBuffers(stream));
  else stream.destroy();
});

/**
 * An HTTP/2 session reads nothing while it waits to write, so two with full buffers would wait for
 * each other for ever. This end therefore queues all that flow control lets it send.
 */
async function accept(channel: Duplex): Promise<Socket> {
  const socket = await asSocket(writingBuffers(channel, 2 * SESSION_WINDOW_BYTES));
  channel.on('data', collectIfDue);
  tunnel.emit('connection', socket);
  return socket;
}

if (port) {
  process.on('SIGTERM', () => process.exit());
  const listener = createTcpServer({ noDelay: true }, (socket) => {
    accept(socket).catch(() => socket.destroy());
  });
  listener.listen(Number(port));
} else {
  const channel = fd
    ? new Socket({ fd: Number(fd) })
    : Duplex.from({ readable: process.stdin, writable: process.stdout });
  (await accept(channel)).on('close', () => process.exit());
}
