import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { StartupError } from '../core/problem.ts';

/** Longer than any client or balancer keeps an idle connection, so that they close it first. */
const KEEP_ALIVE_MS = 620_000;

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
    const closed = once(this.#server.close(), 'close').then(() => true);
    while (!(await Promise.race([closed, sleep(50, false)]))) this.#server.closeIdleConnections();
  }

  [Symbol.dispose](): void {
    this.#server.close().closeAllConnections();
  }
}
