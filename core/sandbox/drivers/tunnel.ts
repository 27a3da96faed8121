// Sluice's end of the channel to a runner. The package shares the runner's sandbox and could take
// it over, so nothing that comes from there is believed before it is checked.
import { once } from 'node:events';
import { type ClientHttp2Session, connect, type OutgoingHttpHeaders } from 'node:http2';
import { type AddressInfo, createServer, isIPv6, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { z } from 'zod';
import { lineReader } from '../../../runner/lines.ts';
import {
  type Job,
  MAX_OUTPUT_LINE_BYTES,
  REFUSAL_HEADER,
  type RunnerEvent,
  SESSION_OPTIONS,
  SESSION_WINDOW_BYTES,
} from '../../../runner/protocol.ts';
import { splice } from '../../../runner/streams.ts';
import { FairShare } from '../../fair-share.ts';

/** Room for a line of output with every character escaped. */
const MAX_EVENT_BYTES = 8 * MAX_OUTPUT_LINE_BYTES;
/** Each holds a stream until the runner has read it. */
const MAX_UNREAD_REFUSALS = 2_048;

const runnerEvent: z.ZodType<RunnerEvent> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('installing'), registry: z.string() }),
  z.object({ type: z.literal(['listening', 'ready', 'tools_changed']) }),
  z.object({ type: z.literal('output'), line: z.string() }),
  z.object({
    type: z.literal('dial'),
    id: z.int(),
    host: z.string(),
    port: z.int().min(0).max(65_535),
  }),
  z.object({ type: z.literal('lookup'), host: z.string() }),
  z.object({ type: z.literal(['installed', 'not_found', 'no_command', 'handshake_refused']) }),
  z.object({
    type: z.literal(['install_failed', 'exited']),
    code: z.int().nullable(),
    signal: z
      .string()
      .regex(/^SIG\w{1,10}$/)
      .nullable(),
  }),
]);

export class Tunnel {
  /** Resolves when the runner has hung up, or `close` was called. */
  readonly closed: Promise<void>;
  readonly #session: ClientHttp2Session;
  readonly #token: string;
  #unreadRefusals = 0;

  constructor(socket: Socket, token: string) {
    this.#token = token;
    const session = connect('http://runner', {
      ...SESSION_OPTIONS,
      settings: { ...SESSION_OPTIONS.settings, enablePush: false },
      createConnection: () => socket,
    });
    session.on('error', () => {});
    session.once('connect', () => {
      if (!session.destroyed) session.setLocalWindowSize(SESSION_WINDOW_BYTES);
    });
    this.closed = new Promise((resolve) => session.once('close', resolve));
    this.#session = session;
  }

  sendJob(job: Job, onEvent: (event: RunnerEvent) => void): void {
    const control = this.#open('/job');
    const read = (line: Buffer) => {
      const event = parseEvent(line.toString());
      if (event) onEvent(event);
      else this.close();
    };
    const lines = lineReader(MAX_EVENT_BYTES, read, () => this.close());
    const share = new FairShare();
    control?.on('data', (chunk: Buffer) => {
      const startedAt = performance.now();
      lines.write(chunk);
      const pauseMs = share.pauseAfter(startedAt);
      if (pauseMs === 0) return;
      control.pause();
      setTimeout(() => control.resume(), pauseMs);
    });
    control?.on('end', () => this.close()).on('close', () => this.close());
    control?.end(JSON.stringify(job));
  }

  /** Carries a connection to the runner, or closes it if the runner has gone. */
  carry(path: string, connection: Duplex): void {
    const stream = this.#open(path);
    if (stream) splice(connection, stream);
    else connection.destroy();
  }

  answerDial(id: number, dialled: Duplex | number): void {
    if (typeof dialled !== 'number') return this.carry(`/egress/${id}`, dialled);
    if (this.#unreadRefusals === MAX_UNREAD_REFUSALS) return;
    this.#unreadRefusals++;
    this.#open(`/egress/${id}`, { [REFUSAL_HEADER]: dialled })
      ?.on('close', () => this.#unreadRefusals--)
      .resume()
      .end();
  }

  /** @returns a URL that leads to the bridge while the tunnel is open */
  async publish(host: string): Promise<string> {
    const server = createServer({ noDelay: true, keepAlive: true }, (socket) =>
      this.carry('/mcp', socket),
    );
    await once(server.listen(0, host), 'listening');
    const { address, port } = server.address() as AddressInfo;
    void this.closed.then(() => server.close());
    return `http://${isIPv6(address) ? `[${address}]` : address}:${port}/mcp`;
  }

  close(): void {
    this.#session.destroy();
  }

  #open(path: string, headers?: OutgoingHttpHeaders): Duplex | undefined {
    if (this.#session.closed || this.#session.destroyed) return undefined;
    const authorization = `Bearer ${this.#token}`;
    return this.#session
      .request({ ':method': 'POST', ':path': path, authorization, ...headers })
      .on('error', () => {});
  }
}

function parseEvent(line: string): RunnerEvent | undefined {
  try {
    return runnerEvent.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}
