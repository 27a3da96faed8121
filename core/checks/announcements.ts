import { setTimeout as sleep } from 'node:timers/promises';
import type { Connector } from '../connectors/model.ts';
import { usesOAuth } from '../oauth/model.ts';
import type { Services } from '../services.ts';
import { listenForToolChanges } from '../upstream/listen.ts';
import { checkSoon } from './check-soon.ts';

const SHORTEST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 5 * 60_000;
const LASTING_STREAM_MS = 10_000;

/** Keeps a stream open to each remote server that says it announces changes to its tools. */
export function followAnnouncements(services: Services): void {
  const { organization, stopping } = services;
  const listeners = new Map<string, AbortController>();

  function matchSnapshot(): void {
    const announcing = organization.snapshot.connectors
      .all()
      .filter(
        ({ enabled, connection, discovery }) =>
          enabled && connection && discovery?.announcesChanges,
      );
    const wanted = new Map(
      stopping.aborted ? [] : announcing.map((connector) => [connector.uid, connector]),
    );
    for (const [uid, listener] of listeners) {
      if (wanted.has(uid)) continue;
      listener.abort();
      listeners.delete(uid);
    }
    for (const [uid, connector] of wanted) {
      if (listeners.has(uid)) continue;
      const listener = new AbortController();
      listeners.set(uid, listener);
      void keepListening(services, connector.id, listener.signal);
    }
  }

  organization.on('changed', matchSnapshot);
  stopping.addEventListener('abort', matchSnapshot);
  matchSnapshot();
}

async function keepListening(services: Services, name: string, signal: AbortSignal): Promise<void> {
  let pauseMs = 0;
  let wasAway = false;
  while (!signal.aborted) {
    let listeningSince: number | undefined;
    const onListening = () => {
      listeningSince = Date.now();
      // A server that was down may have come back as a new version, with nobody there to be told.
      if (wasAway) checkSoon(services, name);
      wasAway = false;
    };
    try {
      await listenOnce(
        services,
        services.organization.snapshot.connectors.get(name),
        signal,
        onListening,
      );
    } catch (error) {
      services.log.debug({ err: error, connector: name }, 'Not listening for changed tools');
      wasAway = true;
    }
    pauseMs = pauseAfter(pauseMs, listeningSince ? Date.now() - listeningSince : 0);
    await sleep(pauseMs, undefined, { signal }).catch(() => {});
  }
}

/** Many servers declare announcements and offer no stream, so only one that lasted ends the back-off. */
export function pauseAfter(lastPauseMs: number, listenedMs: number): number {
  if (listenedMs >= LASTING_STREAM_MS) return SHORTEST_PAUSE_MS;
  return Math.min(Math.max(lastPauseMs * 2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
}

async function listenOnce(
  services: Services,
  connector: Connector | undefined,
  signal: AbortSignal,
  onListening: () => void,
): Promise<void> {
  if (!connector?.discovery) return;
  const grant = usesOAuth(connector) ? await services.grants.usable(connector) : undefined;
  const { endpoint } = services.credentials.forCall(connector, grant);
  const { transport, protocol } = connector.discovery;
  await listenForToolChanges(
    { endpoint, transport, protocol },
    { signal, onListening, onChange: () => checkSoon(services, connector.id) },
  );
}
