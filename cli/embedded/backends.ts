import type { Logger } from 'pino';
import type { Settings } from '../settings.ts';
import { DataFolder } from './data-folder.ts';
import { startMongod } from './mongod.ts';
import { startTemporal, type TemporalServer } from './temporal.ts';

export interface Backends {
  mongoUri: string;
  temporal: TemporalServer;
}

/** Starts whichever of MongoDB and Temporal the settings give no address for. */
export async function provideBackends(
  settings: Settings,
  log: Logger,
  stack: AsyncDisposableStack,
): Promise<Backends> {
  const { MONGODB_URI, TEMPORAL_ADDRESS } = settings;
  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  if (!MONGODB_URI || !TEMPORAL_ADDRESS) stack.use(folder.lock());

  const starting = [
    Promise.resolve(MONGODB_URI ?? startMongod(folder, settings, log, stack)),
    Promise.resolve(
      TEMPORAL_ADDRESS
        ? { address: TEMPORAL_ADDRESS }
        : startTemporal(folder, settings, log, stack),
    ),
  ] as const;
  // If one fails, the other must have finished starting before it can be stopped.
  await Promise.allSettled(starting);
  const [mongoUri, temporal] = await Promise.all(starting);
  return { mongoUri, temporal };
}
