import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { Server as TcpServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { StartupError } from '../core/problem.ts';

/** Longer than any client or balancer keeps an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 620_000;
/** A busy client's connection is idle for less than this between two requests. */
const IDLE_MS = 250;

const STARTING: RequestListener = (request, response) => {
  const lives = request.url === '/healthz';
  response.writeHead(lives ? 200 : 503, { 'content-type': 'application/json', 'retry-after': '1' });
  response.end(JSON.stringify({ ok: lives, reason: 'Sluice is starting.' }));
};

/** Takes the port before anything else starts, so that a taken one is reported at once. */
export class Listener implements Disposable {
  readonly #server: Server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS },
    (request, response) => this.#handle(request, response),
  );
  #handle = STARTING;

  async listen(host: string, port: number): Promise<void> {
    await once(this.#server.listen({ host, port, backlog: 4_096 }), 'listening').catch(
      ({ code }: NodeJS.ErrnoException) => {
        throw new StartupError(
          code === 'EADDRINUSE'
            ? `Port ${port} is taken: stop what is using it, or set SLUICE_PORT to another.`
            : `Sluice cannot listen on ${host}:${port} (${code}): check SLUICE_HOST and SLUICE_PORT.`,
        );
      },
    );
  }

  serve(handle: RequestListener): void {
    this.#handle = handle;
  }

  /** Takes no new connection, and resolves when the requests in flight have been answered. */
  async drain(): Promise<void> {
    // An HTTP server's own `close` cuts a connection that a request is on its way over, and its
    // client cannot know that the call never ran. A busy one is told to close in an answer instead.
    const closed = once(TcpServer.prototype.close.call(this.#server), 'close').then(() => true);
    this.#server.prependListener('request', (_, response) =>
      response.setHeader('connection', 'close'),
    );
    while (!(await Promise.race([closed, sleep(IDLE_MS, false)])))
      this.#server.closeIdleConnections();
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }
}
