// What a server announces outside any call, in both eras.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../json/value.ts';
import { NOTICE } from '../protocol/messages.ts';
import { CARRIED_CAPABILITIES } from '../protocol/questions.ts';
import type { Narrowing } from './peers.ts';
import type { NoticeListener } from './pending.ts';
import type { Session } from './session.ts';
import { openSession, type Route } from './session-pool.ts';
import { TAKE_OVER_MS } from './streamable-transport.ts';

export const HANDSHAKE_MS = 30_000;
/** A stream can die without a sign, so it is opened afresh now and then. */
const RENEW_MS = 15 * 60_000;

/** The filter of `subscriptions/listen`. */
export interface Interests extends JsonObject {
  toolsListChanged?: boolean;
  promptsListChanged?: boolean;
  resourcesListChanged?: boolean;
  resourceSubscriptions?: string[];
}

export interface Listener {
  signal: AbortSignal;
  /** The server is there. */
  onListening(this: void): void;
  /** A legacy server has no filter, so this may get more than was asked for. */
  onNotice: NoticeListener;
}

/** How many listeners of a legacy session want each resource. */
const subscriberCounts = new WeakMap<Session, Map<string, number>>();

/** Resolves when the server's stream ends, and rejects if the server cannot be reached. */
export async function listen(
  session: Session,
  interests: Interests,
  listener: Listener,
): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([listener.signal, ended.signal]);
  const renewal = setTimeout(() => ended.abort(), RENEW_MS).unref();
  const follow = session.isModern ? listenModern : listenLegacy;
  try {
    if (!signal.aborted) await follow(session, interests, { ...listener, signal });
  } catch (failure) {
    if (!signal.aborted) throw failure;
  } finally {
    clearTimeout(renewal);
    ended.abort();
  }
}

/** As `listen`, in a session of its own that belongs to no agent. */
export async function listenForToolChanges(
  route: Omit<Route, 'owner'>,
  { onChange, ...listener }: Omit<Listener, 'onNotice'> & { onChange(this: void): void },
): Promise<void> {
  const session = await openSession(route, HANDSHAKE_MS, CARRIED_CAPABILITIES);
  const onNotice = (method: string) => method === NOTICE.toolsChanged && onChange();
  try {
    await listen(session, { toolsListChanged: true }, { ...listener, onNotice });
  } finally {
    session.close();
  }
}

async function listenModern(
  session: Session,
  notifications: Interests,
  { signal, onListening, onNotice }: Listener,
): Promise<void> {
  await session.request(
    'subscriptions/listen',
    { notifications },
    {
      timeoutMs: 2 * RENEW_MS,
      signal,
      onNotice: (method, params) =>
        method === NOTICE.acknowledged ? onListening() : onNotice(method, params),
    },
  );
}

async function listenLegacy(
  session: Session,
  { resourceSubscriptions: uris = [] }: Interests,
  { signal, onListening, onNotice }: Listener,
): Promise<void> {
  const counts = subscriberCounts.get(session) ?? new Map<string, number>();
  subscriberCounts.set(session, counts);
  const send = (method: string, some: string[]) =>
    Promise.all(some.map((uri) => session.request(method, { uri }, { timeoutMs: HANDSHAKE_MS })));
  const restore = ({ unsubscribed }: Narrowing) => {
    const lost = new Set(unsubscribed).intersection(new Set(uris));
    send('resources/subscribe', [...lost]).catch(() => {});
  };

  session.listeners.add(onNotice);
  session.peers?.on('narrowing', restore);
  for (const uri of uris) counts.set(uri, (counts.get(uri) ?? 0) + 1);
  try {
    await Promise.all([session.streamOpened(), send('resources/subscribe', uris)]);
    onListening();
    await untilStreamEnds(session, signal);
  } finally {
    session.listeners.delete(onNotice);
    session.peers?.off('narrowing', restore);
    const unsubscribed = uris.filter((uri) => {
      const left = (counts.get(uri) ?? 1) - 1;
      if (left > 0) counts.set(uri, left);
      return left === 0 && counts.delete(uri);
    });
    if (unsubscribed.length > 0 && !session.isLost) {
      void send('resources/unsubscribe', unsubscribed)
        .catch(() => {})
        .then(() => session.peers?.narrowed({ unsubscribed }));
    }
  }
}

async function untilStreamEnds(session: Session, signal: AbortSignal): Promise<void> {
  const aborted = once(signal, 'abort').then(() => undefined);
  while (!signal.aborted && !session.isLost) {
    const stream = session.transport.listen();
    const reply = await Promise.race([stream.ended, aborted]);
    // A server with no such stream may still announce in its replies to calls.
    if (reply?.status === 405) return aborted;
    // The process that has it passes on what it hears.
    if (!stream.isTaken) return;
    await sleep(TAKE_OVER_MS, undefined, { signal });
  }
}
