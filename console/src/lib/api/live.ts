import { refresh } from './queries.ts';

/** For what changes with no event, such as an agent that stops waiting, and for a lost stream. */
export const SLOW_POLL_MS = 5_000;
const REOPEN_MS = 5_000;

const isAboutCalls = (key: string) => /^GET \/api\/(approvals|requests)/.test(key);

/** A read that each new event cut short would never end, so events wait for it and become one. */
function refreshInTurn(matches: (key: string) => boolean): () => void {
  let last = Promise.resolve();
  let isQueued = false;
  return () => {
    if (isQueued) return;
    isQueued = true;
    last = last.then(() => {
      isQueued = false;
      return refresh(matches);
    });
  };
}

/** Keeps the screen current while the tab is visible. @returns how to stop */
export function followChanges(): () => void {
  let events: EventSource | undefined;

  // A browser has only six connections to a host, so a hidden tab gives its stream back.
  function adjust() {
    if (document.hidden) return events?.close();
    if (events && events.readyState !== EventSource.CLOSED) return;
    events = new EventSource('/api/events');
    events.addEventListener('open', () => void refresh());
    events.addEventListener('approvals', refreshInTurn(isAboutCalls));
    events.addEventListener(
      'organization',
      refreshInTurn((key) => !isAboutCalls(key)),
    );
  }

  adjust();
  const timer = setInterval(adjust, REOPEN_MS);
  document.addEventListener('visibilitychange', adjust);
  return () => {
    clearInterval(timer);
    document.removeEventListener('visibilitychange', adjust);
    events?.close();
  };
}
