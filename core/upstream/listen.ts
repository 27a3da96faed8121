import { once } from 'node:events';
import { MODERN_VERSION } from '../protocol/messages.ts';
import { openSession, type Route } from './session-pool.ts';

const HANDSHAKE_MS = 30_000;
/** A stream can die without a sign, so it is opened afresh now and then. */
const RENEW_MS = 15 * 60_000;

interface Listener {
  signal: AbortSignal;
  /** The server is there. */
  onListening(): void;
  onChange(this: void): void;
}

/** Resolves when the server's stream ends, and rejects if the server cannot be reached. */
export async function listenForToolChanges(
  route: Omit<Route, 'owner'>,
  listener: Listener,
): Promise<void> {
  const session = await openSession(route, HANDSHAKE_MS);
  const ended = new AbortController();
  const signal = AbortSignal.any([listener.signal, ended.signal]);
  const renewal = setTimeout(() => ended.abort(), RENEW_MS).unref();
  session.onNotification = (method) => {
    if (method === 'notifications/subscriptions/acknowledged') listener.onListening();
    if (method === 'notifications/tools/list_changed') listener.onChange();
  };
  try {
    if (signal.aborted) return;
    if (route.protocol === MODERN_VERSION) {
      const params = { notifications: { toolsListChanged: true } };
      await session.request('subscriptions/listen', params, { timeoutMs: 2 * RENEW_MS, signal });
    } else {
      listener.onListening();
      await Promise.race([
        session.transport.listen(session.versionHeader()),
        once(signal, 'abort'),
      ]);
    }
  } catch (failure) {
    if (!signal.aborted) throw failure;
  } finally {
    clearTimeout(renewal);
    session.close();
  }
}
