// The sandbox's side of the egress proxy. It decides nothing: Sluice dials, or refuses.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { hostname } from 'node:os';
import { type Duplex, pipeline } from 'node:stream';
import { type DirectRoute, type Emit, PROXY, type Target } from './protocol.ts';
import { splice } from './streams.ts';

const DNS_HEADER_BYTES = 12;
const DNS_NO_SUCH_NAME = 0x8183;

/** A connection, or the HTTP status of why there is none. */
type Dialled = Duplex | number;

export class Egress {
  readonly #emit: Emit;
  readonly #waiting = new Map<number, (dialled: Dialled) => void>();
  #lastId = 0;

  constructor(emit: Emit) {
    this.#emit = emit;
  }

  async listen(routes: DirectRoute[]): Promise<void> {
    const proxy = createServer({ requestTimeout: 0 }, (incoming, response) => {
      this.#forward(incoming, response).catch(() => response.destroy());
    });
    proxy.on('connect', (incoming, client, head) => void this.#connect(incoming, client, head));
    await once(proxy.listen(PROXY), 'listening');
    await Promise.all(routes.map((route) => this.#standInFor(route)));
    this.#reportLookups();
  }

  settle(id: number, stream: Duplex, refusal: number): void {
    this.#waiting.get(id)?.(refusal || stream);
    this.#waiting.delete(id);
    if (refusal) stream.resume().end();
  }

  #dial({ host, port }: Target): Promise<Dialled> {
    const id = ++this.#lastId;
    this.#emit({ type: 'dial', id, host, port });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  async #connect({ url }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    client.on('error', () => {});
    const target = URL.parse(`http://${url}`);
    const far = target ? await this.#dial(targetOf(target)) : 400;
    if (typeof far === 'number') return void client.end(`HTTP/1.1 ${far} Not connected\r\n\r\n`);
    client.write('HTTP/1.1 200 Connected\r\n\r\n');
    if (head.length > 0) far.write(head);
    splice(client, far);
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(incoming.url ?? '');
    // Sent on as plain text, a request for an https address would give its credentials away.
    if (url?.protocol !== 'http:') return void response.writeHead(400).end();
    const far = await this.#dial(targetOf(url));
    if (typeof far === 'number')
      return void response.writeHead(far).end(`Sluice did not connect to ${url.host}.\n`);

    response.on('close', () => far.destroy());
    const { 'proxy-connection': _, ...headers } = incoming.headers;
    const outgoing = request(url, {
      method: incoming.method,
      headers: { ...headers, connection: 'close' },
      createConnection: () => far,
    });
    outgoing.on('error', () => response.destroy());
    outgoing.on('response', (reply) => {
      response.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
      pipeline(reply, response, () => {});
    });
    incoming.pipe(outgoing);
  }

  async #standInFor(route: DirectRoute): Promise<void> {
    const server = createTcpServer({ allowHalfOpen: true, noDelay: true }, (client) => {
      client.on('error', () => {});
      void this.#dial(route).then((far) =>
        typeof far === 'number' ? client.destroy() : splice(client, far),
      );
    });
    await once(server.listen(route.port, route.address), 'listening').catch(() => {
      const line = `[Here, ${route.host}:${route.port} can be reached only through the proxy.]`;
      this.#emit({ type: 'output', line });
    });
  }

  /** Declared names are in /etc/hosts, so a DNS question is about a host that is refused. */
  #reportLookups(): void {
    const dns = createSocket('udp4', (query, { port, address }) => {
      if (query.length <= DNS_HEADER_BYTES) return;
      const labels: string[] = [];
      for (let at = DNS_HEADER_BYTES, size; (size = query[at]); at += size + 1)
        labels.push(query.toString('latin1', at + 1, at + 1 + size));
      const host = labels.join('.');
      if (host !== hostname()) this.#emit({ type: 'lookup', host });
      query.writeUInt16BE(DNS_NO_SUCH_NAME, 2);
      dns.send(query, port, address);
    });
    // Where low ports are closed, the look-up fails all the same, only unreported.
    dns.on('error', () => {}).bind(53, '127.0.0.1');
  }
}

function targetOf(url: URL): Target {
  return { host: url.hostname, port: Number(url.port || 80) };
}
