import type { Logger } from 'pino';
import { StartupError } from '../../core/problem.ts';
import type { Settings } from '../settings.ts';
import { DataFolder } from './data-folder.ts';
import { startMongod } from './mongod.ts';
import { startTemporal, type TemporalServer } from './temporal.ts';

const SECRET_KEY_FILE = 'secret.key';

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

/** A key is generated only for a new database: for an old one it could only be the wrong key. */
export function secretKeyOf(settings: Settings, isNewDatabase: boolean): string {
  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  const key =
    settings.SLUICE_SECRET_KEY ??
    (isNewDatabase ? folder.secret(SECRET_KEY_FILE) : folder.read(SECRET_KEY_FILE));
  if (key) return key;
  throw new StartupError(
    `This database was created with a secret key that is not in ${folder.path(SECRET_KEY_FILE)}: set SLUICE_SECRET_KEY to it.`,
  );
}
