import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../json/value.ts';
import { type Answer, MODERN_VERSION } from '../protocol/messages.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { greetLegacy, timeLeftOf } from './handshake.ts';
import { type RequestOptions, Session } from './session.ts';
import type { TransportName } from './transport.ts';

const MAX_SESSIONS = 20_000;
const IDLE_MS = 60 * 60_000;

/** Whose session it is, and how discovery found that the server is spoken to. */
export interface Route {
  /** One agent and one connector, so that no state in a session passes between agents. */
  owner: string;
  endpoint: Endpoint;
  transport: TransportName;
  protocol: string;
  /** For a server that announces it in the course of a call. */
  onToolsChanged?: () => void;
}

export class SessionPool {
  readonly #sessions = new LRUCache<string, Promise<Session>>({
    max: MAX_SESSIONS,
    ttl: IDLE_MS,
    ttlResolution: 1_000,
    updateAgeOnGet: true,
    dispose: (opening) =>
      void opening.then(
        (session) => session.close(),
        () => {},
      ),
  });
  readonly #sweeping = setInterval(() => this.#sessions.purgeStale(), 60_000).unref();

  async request(
    route: Route,
    method: string,
    params: JsonObject,
    options: RequestOptions,
  ): Promise<Answer> {
    const session = await this.#sessionFor(route, options.timeoutMs);
    try {
      return await session.request(method, params, options);
    } catch (failure) {
      // The one case in which a request is sent again: the server said it did not know the session.
      const wasTurnedAway =
        failure instanceof UpstreamFailure && failure.reply && !failure.mayHaveRun;
      if (!wasTurnedAway || !session.isLost) throw failure;
      return (await this.#sessionFor(route, options.timeoutMs)).request(method, params, options);
    }
  }

  close(): void {
    clearInterval(this.#sweeping);
    this.#sessions.clear();
  }

  async #sessionFor(route: Route, timeoutMs: number): Promise<Session> {
    const key = `${route.owner} ${route.transport} ${route.protocol}`;
    const forget = (opening: Promise<Session>) => {
      if (this.#sessions.peek(key) === opening) this.#sessions.delete(key);
    };

    for (let attempt = 0; ; attempt++) {
      let opening = this.#sessions.get(key);
      if (!opening) this.#sessions.set(key, (opening = openSession(route, timeoutMs)));
      try {
        const session = await opening;
        if (session.isLost && attempt > 0)
          throw new UpstreamFailure('unreachable', 'The server ends each session at once.', false);
        session.endpoint = route.endpoint;
        session.onNotification ??= (method) => {
          if (method === 'notifications/tools/list_changed') route.onToolsChanged?.();
        };
        if (!session.isLost) return session;
      } catch (failure) {
        forget(opening);
        // Whatever became of the handshake, the call itself was not sent.
        throw failure instanceof UpstreamFailure
          ? new UpstreamFailure(failure.kind, failure.message, false)
          : failure;
      }
      forget(opening);
    }
  }
}

export async function openSession(
  { endpoint, transport, protocol }: Omit<Route, 'owner'>,
  timeoutMs: number,
): Promise<Session> {
  if (protocol === MODERN_VERSION) return new Session(endpoint, transport, protocol);
  return (await greetLegacy(endpoint, transport, timeLeftOf(timeoutMs))).session;
}
