import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../json/value.ts';
import { isHeardAt, type LogLevel } from '../protocol/log-levels.ts';
import { type Answer, MODERN_VERSION, NOTICE } from '../protocol/messages.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { greetLegacy, timeLeftOf } from './handshake.ts';
import type { RequestOptions } from './pending.ts';
import { Session } from './session.ts';
import type { SharedSessions } from './shared-sessions.ts';
import type { TransportName } from './transport.ts';

const MAX_SESSIONS = 20_000;
const IDLE_MS = 60 * 60_000;
const SWEEP_MS = 60_000;
const SET_LEVEL_MS = 2_000;
/** The session in hand may be lost, and so may the one that another process left in MongoDB. */
const MAX_LOST_SESSIONS = 2;

/** Whose session it is, and how discovery found that the server is spoken to. */
export interface Route {
  /** One agent and one connector, so that no state in a session passes between agents. */
  owner: string;
  endpoint: Endpoint;
  transport: TransportName;
  protocol: string;
  /** A local server keeps nothing in a session, so each process has its own. */
  isLocal?: boolean;
  /** Whether the agent, the connector and the account are still there. */
  hasOwner?: () => boolean;
  /** For a server that announces it in the course of a call. */
  onToolsChanged?: () => void;
}

type SessionOptions = Pick<RequestOptions, 'timeoutMs' | 'capabilities' | 'logLevel'>;

interface Held {
  opening: Promise<Session>;
  session?: Session;
  hasOwner: Route['hasOwner'];
  /** The most verbose level that any request has wanted of a legacy session. */
  logging?: { level: LogLevel; isSet: Promise<unknown> };
}

export class SessionPool {
  readonly #shared: SharedSessions;
  readonly #held = new LRUCache<string, Held>({
    max: MAX_SESSIONS,
    ttl: IDLE_MS,
    ttlResolution: 1_000,
    updateAgeOnGet: true,
    dispose: (held, _, reason) => void this.#release(held, reason === 'expire').catch(() => {}),
  });
  readonly #sweeping = setInterval(() => this.#sweep(), SWEEP_MS).unref();

  constructor(shared: SharedSessions) {
    this.#shared = shared;
  }

  async request(
    route: Route,
    method: string,
    params: JsonObject,
    options: RequestOptions,
  ): Promise<Answer> {
    for (let lost = 0; ; lost++) {
      const found = this.sessionFor(route, options);
      const session = found instanceof Promise ? await found : found;
      if (session.serverRequests.owesRoots && options.onQuestion) {
        await session.serverRequests.giveRoots(options.onQuestion);
        if (options.mayGoOn?.() === false)
          throw new UpstreamFailure('cancelled', 'The call was stopped.', false);
      }
      try {
        return await session.request(method, params, options);
      } catch (failure) {
        // The one case in which a request is sent again.
        const wasTurnedAway = failure instanceof UpstreamFailure && failure.hadUnknownSession;
        if (!wasTurnedAway || lost === MAX_LOST_SESSIONS) throw failure;
      }
    }
  }

  close(): void {
    clearInterval(this.#sweeping);
    this.#held.clear();
  }

  /** Closes the sessions that nobody can use any more. Their calls in flight finish first. */
  prune(): void {
    const orphans = [...this.#held.entries()].filter(([, held]) => held.hasOwner?.() === false);
    for (const [key] of orphans) this.#held.delete(key);
  }

  /** An ordinary call finds its session without waiting. */
  sessionFor(route: Route, options: SessionOptions): Session | Promise<Session> {
    const { endpoint, transport, protocol } = route;
    // The modern protocol has no state to keep, and a session for each agent would cost 3 KB.
    if (protocol === MODERN_VERSION)
      return heeding(new Session(endpoint, transport, protocol), route);
    // A legacy server is told once, in the handshake, what it may ask.
    const declared = options.capabilities ? JSON.stringify(options.capabilities) : '';
    const key = `${route.owner} ${transport} ${protocol} ${declared}`;
    const session = this.#held.get(key)?.session;
    if (!session || session.isLost || needsStream(session, options))
      return this.#prepare(key, route, options);
    session.endpoint = route.endpoint;
    return session;
  }

  async #prepare(key: string, route: Route, options: SessionOptions): Promise<Session> {
    for (let lost = 0; lost <= MAX_LOST_SESSIONS; lost++) {
      let held = this.#held.get(key);
      if (!held || held.session?.isLost) {
        held = {
          opening: this.#open(key, route, options, held?.session),
          hasOwner: route.hasOwner,
        };
        this.#held.set(key, held);
      }
      try {
        const session = held.session ?? adopt(held, await held.opening, route);
        session.endpoint = route.endpoint;
        if (!session.isLost && needsStream(session, options)) await attune(held, session, options);
        if (!session.isLost) return session;
      } catch (failure) {
        if (this.#held.peek(key) === held) this.#held.delete(key);
        throw failure instanceof UpstreamFailure ? failure.asUnsent() : failure;
      }
    }
    throw new UpstreamFailure('unreachable', 'The server ends each session at once.', false);
  }

  async #open(key: string, route: Route, options: SessionOptions, lost?: Session) {
    const greet = () => openSession(route, options.timeoutMs, options.capabilities);
    // An HTTP+SSE session is one connection.
    if (route.transport === 'sse' || route.isLocal) return greet();
    if (lost) await this.#shared.discard(lost);
    const session = await this.#shared.open(key, route.endpoint, greet);
    session.serverRequests.keepsRoots = !!options.capabilities?.roots;
    return session;
  }

  /** A shared session ends only when it is idle everywhere, and so outlasts a restart. */
  async #release({ opening, hasOwner }: Held, isIdleHere: boolean): Promise<void> {
    const session = await opening;
    // To end it would cut off another process's calls in flight.
    if (hasOwner?.() === false && !session.peers?.areKnown) {
      session.close(true);
      return this.#shared.discard(session);
    }
    if (!isIdleHere) return session.close();
    // Each process, this one too, notes a use up to one sweep late.
    const since = new Date(Date.now() - IDLE_MS + 2 * SWEEP_MS);
    session.close(await this.#shared.discardIfIdle(session, since).catch(() => false));
  }

  #sweep(): void {
    this.#held.purgeStale();
    this.prune();
    const used: Session[] = [];
    this.#held.forEach(({ session }, key) => {
      if (session && this.#held.getRemainingTTL(key) > IDLE_MS - 1.5 * SWEEP_MS) used.push(session);
    });
    this.#shared.noteUse(used).catch(() => {});
  }
}

function heeding(session: Session, { onToolsChanged }: Route): Session {
  session.listeners.add((method) => method === NOTICE.toolsChanged && onToolsChanged?.());
  return session;
}

function adopt(held: Held, session: Session, route: Route): Session {
  if (held.session) return session;
  session.peers?.on('narrowing', ({ logLevel }) => {
    const wanted = held.logging?.level;
    if (logLevel && wanted && !isHeardAt(logLevel, wanted)) setLevel(held, session, wanted);
  });
  return (held.session = heeding(session, route));
}

/** Many legacy servers ask and log on the session's own stream, not on the call's. */
function needsStream(session: Session, { capabilities, logLevel }: SessionOptions): boolean {
  return !!(capabilities ?? (logLevel && session.serverCapabilities.logging));
}

async function attune(held: Held, session: Session, { logLevel }: SessionOptions): Promise<void> {
  if (logLevel && session.serverCapabilities.logging && !isHeardAt(held.logging?.level, logLevel))
    setLevel(held, session, logLevel);
  await session.streamOpened();
  await held.logging?.isSet;
}

/** A server that refuses this logs as it sees fit, and each request filters what it gets. */
function setLevel(held: Held, session: Session, level: LogLevel): void {
  const isSet = session.request('logging/setLevel', { level }, { timeoutMs: SET_LEVEL_MS }).then(
    () => session.peers?.narrowed({ logLevel: level }),
    () => {},
  );
  held.logging = { level, isSet };
}

export async function openSession(
  { endpoint, transport, protocol }: Omit<Route, 'owner'>,
  timeoutMs: number,
  capabilities: JsonObject = {},
): Promise<Session> {
  if (protocol === MODERN_VERSION) return new Session(endpoint, transport, protocol);
  return (await greetLegacy(endpoint, transport, timeLeftOf(timeoutMs), capabilities)).session;
}
