import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../json/value.ts';
import { isHeardAt, type LogLevel } from '../protocol/log-levels.ts';
import { type Answer, MODERN_VERSION, NOTICE } from '../protocol/messages.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { greetLegacy, timeLeftOf } from './handshake.ts';
import type { RequestOptions } from './pending.ts';
import { Session } from './session.ts';
import type { TransportName } from './transport.ts';

const MAX_SESSIONS = 20_000;
const IDLE_MS = 60 * 60_000;
const SET_LEVEL_MS = 2_000;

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

type SessionOptions = Pick<RequestOptions, 'timeoutMs' | 'capabilities' | 'logLevel'>;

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
  /** The most verbose level that any request has wanted of a legacy session. */
  readonly #levels = new WeakMap<Session, { level: LogLevel; isSet: Promise<unknown> }>();
  readonly #sweeping = setInterval(() => this.#sessions.purgeStale(), 60_000).unref();

  async request(
    route: Route,
    method: string,
    params: JsonObject,
    options: RequestOptions,
  ): Promise<Answer> {
    const session = await this.sessionFor(route, options);
    if (session.serverRequests.owesRoots && options.onQuestion)
      await session.serverRequests.giveRoots(options.onQuestion);
    try {
      return await session.request(method, params, options);
    } catch (failure) {
      // The one case in which a request is sent again: the server said it did not know the session.
      const wasTurnedAway =
        failure instanceof UpstreamFailure && failure.reply && !failure.mayHaveRun;
      if (!wasTurnedAway || !session.isLost) throw failure;
      return (await this.sessionFor(route, options)).request(method, params, options);
    }
  }

  close(): void {
    clearInterval(this.#sweeping);
    this.#sessions.clear();
  }

  async sessionFor(route: Route, options: SessionOptions): Promise<Session> {
    const isLegacy = route.protocol !== MODERN_VERSION;
    // A legacy server is told once, in the handshake, what it may ask.
    const declared = isLegacy && options.capabilities ? JSON.stringify(options.capabilities) : '';
    const key = `${route.owner} ${route.transport} ${route.protocol} ${declared}`;
    const forget = (opening: Promise<Session>) => {
      if (this.#sessions.peek(key) === opening) this.#sessions.delete(key);
    };

    for (let attempt = 0; ; attempt++) {
      let opening = this.#sessions.get(key);
      if (!opening) this.#sessions.set(key, (opening = openPooled(route, options)));
      try {
        const session = await opening;
        session.endpoint = route.endpoint;
        if (isLegacy && (declared || options.logLevel)) await this.#attune(session, options);
        if (!session.isLost) return session;
        if (attempt > 0)
          throw new UpstreamFailure('unreachable', 'The server ends each session at once.', false);
      } catch (failure) {
        forget(opening);
        throw failure instanceof UpstreamFailure ? failure.asUnsent() : failure;
      }
      forget(opening);
    }
  }

  /** Many legacy servers ask and log on the session's own stream, not on the call's. */
  async #attune(session: Session, { capabilities, logLevel }: SessionOptions): Promise<void> {
    const level = session.serverCapabilities.logging ? logLevel : undefined;
    if (session.isLost || (!capabilities && !level)) return;
    if (level && !isHeardAt(this.#levels.get(session)?.level, level)) {
      // A server that refuses this logs as it sees fit, and each request filters what it gets.
      const isSet = session
        .request('logging/setLevel', { level }, { timeoutMs: SET_LEVEL_MS })
        .catch(() => {});
      this.#levels.set(session, { level, isSet });
    }
    await session.transport.listen().opened;
    await this.#levels.get(session)?.isSet;
  }
}

async function openPooled(route: Route, options: SessionOptions): Promise<Session> {
  const session = await openSession(route, options.timeoutMs, options.capabilities);
  session.listeners.add((method) => {
    if (method === NOTICE.toolsChanged) route.onToolsChanged?.();
  });
  return session;
}

export async function openSession(
  { endpoint, transport, protocol }: Omit<Route, 'owner'>,
  timeoutMs: number,
  capabilities: JsonObject = {},
): Promise<Session> {
  if (protocol === MODERN_VERSION) return new Session(endpoint, transport, protocol);
  return (await greetLegacy(endpoint, transport, timeLeftOf(timeoutMs), capabilities)).session;
}
