import type { Services } from '../core/services.ts';
import { StartupError } from '../core/problem.ts';
import { operator } from '../core/trail/model.ts';
import { DataFolder } from './embedded/data-folder.ts';
import { embeddedMongoUri } from './embedded/mongod.ts';
import { LOOPBACK } from './embedded/ports.ts';
import { createLog } from './log.ts';
import { createServices } from './services.ts';
import { readSettings } from './settings.ts';
import { temporalClient, workflowsOn } from './temporal/client.ts';
import { temporalConnection } from './temporal/connection.ts';

export class NotRunning extends StartupError {}

/** Runs a command on the data of a running Sluice, found through the same settings. */
export async function besideRunningSluice<Result>(
  work: (services: Services) => Promise<Result>,
): Promise<Result> {
  const settings = readSettings(process.env);
  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  const mongoUri = settings.MONGODB_URI ?? (folder.read('mongodb.pid') && embeddedMongoUri(folder));
  if (!mongoUri) {
    throw new NotRunning(
      `No Sluice is running in ${folder.root}: start it, or give this command the settings that it runs with.`,
    );
  }

  await using stack = new AsyncDisposableStack();
  const stopping = new AbortController();
  const address = settings.TEMPORAL_ADDRESS ?? `${LOOPBACK}:${folder.read('temporal.port')}`;
  const server = temporalConnection(address, settings);
  const workflows = workflowsOn(temporalClient(server, settings.TEMPORAL_NAMESPACE, stack));
  const wiring = {
    settings,
    log: createLog(settings),
    mongoUri,
    workflows,
    stopping: stopping.signal,
  };
  const services = await createServices(wiring, stack);
  stack.defer(() => stopping.abort());
  const action = `sluice ${process.argv[2]}`;
  const deed = { actor: operator('command'), action, summary: `Ran ${action}` };
  return await services.trail.attribute(deed, () => work(services));
}
