import type { Services } from '../services.ts';

const GATHER_MS = 250;
const gathering = new Set<string>();

/** A burst of announcements becomes one signal. If Temporal is away, the next round makes up for it. */
export function checkSoon({ workflows, log }: Services, connector: string): void {
  if (gathering.has(connector)) return;
  gathering.add(connector);
  setTimeout(() => {
    gathering.delete(connector);
    workflows.checkConnector(connector).catch((error: unknown) => {
      log.warn({ err: error, connector }, 'An announced change could not be checked');
    });
  }, GATHER_MS).unref();
}
