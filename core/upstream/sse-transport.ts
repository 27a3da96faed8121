import type { JsonObject } from '../json/value.ts';
import { Exchange } from './exchange.ts';
import { statusFailure, unknownSessionFailure, UpstreamFailure } from './failure.ts';
import {
  type Delivery,
  readMessages,
  type SessionStream,
  type Transport,
  type TransportOwner,
} from './transport.ts';

/** HTTP+SSE of 2024-11-05: one long GET names where to POST, and carries every answer. */
export class SseTransport implements Transport {
  readonly name = 'sse';
  readonly #owner: TransportOwner;
  #stream: Exchange | undefined;
  #postUrl: URL | undefined;

  constructor(owner: TransportOwner) {
    this.#owner = owner;
  }

  async open(timeoutMs: number): Promise<void> {
    const { endpoint } = this.#owner;
    const announced = Promise.withResolvers<string>();
    const stream = new Exchange(
      endpoint,
      { method: 'GET', headers: { accept: 'text/event-stream' } },
      ({ event, data }) => {
        if (event === 'endpoint') return announced.resolve(data);
        return readMessages(data, (message) => this.#owner.receive(message));
      },
    );
    this.#stream = stream;
    stream.reply
      .then((reply) => {
        throw reply.status >= 300
          ? statusFailure(reply)
          : new UpstreamFailure(
              'protocol',
              "The server's reply is not an open MCP event stream.",
              true,
            );
      })
      .catch((failure: UpstreamFailure) => {
        announced.reject(failure);
        this.#owner.lose(failure);
      });

    const late = new UpstreamFailure(
      'timeout',
      'The server did not open its event stream in time.',
      false,
    );
    const deadline = setTimeout(() => stream.abort(late), timeoutMs);
    const postUrl = URL.parse(
      await announced.promise.finally(() => clearTimeout(deadline)),
      endpoint.url.href,
    );
    if (postUrl?.origin !== endpoint.url.origin) {
      throw new UpstreamFailure('protocol', 'The server asks for messages at another host.', false);
    }
    this.#postUrl = postUrl;
  }

  send(message: JsonObject, headers: Record<string, string>): Delivery {
    const { endpoint } = this.#owner;
    const exchange = new Exchange(
      { ...endpoint, url: this.#postUrl ?? endpoint.url },
      {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/json' },
        body: JSON.stringify(message),
      },
    );
    const outcome = exchange.reply.then((reply) => {
      if (reply.status < 300) return;
      if (reply.status !== 404) throw statusFailure(reply);
      this.#owner.lose();
      throw unknownSessionFailure(reply);
    });
    return { exchange, outcome };
  }

  listen(): SessionStream {
    const opened = Promise.resolve();
    return { opened, ended: this.#stream?.reply ?? opened };
  }

  close(): void {
    this.#stream?.abort();
  }
}
