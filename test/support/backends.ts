import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideBackends } from '../../cli/embedded/backends.ts';
import { DataFolder } from '../../cli/embedded/data-folder.ts';
import { createLog } from '../../cli/log.ts';
import { readSettings } from '../../cli/settings.ts';

/** Starts one real MongoDB and one real Temporal for all that `startSluice` starts afterwards. */
export async function startSharedBackends() {
  const stack = new AsyncDisposableStack();
  const folder = stack.use(await mkdtempDisposable(join(tmpdir(), 'sluice-test-')));
  const { SLUICE_MONGOD_PATH, SLUICE_TEMPORAL_PATH } = process.env;
  const settings = readSettings({
    SLUICE_DATA_DIR: folder.path,
    SLUICE_MONGOD_PATH,
    SLUICE_TEMPORAL_PATH,
  });
  const { mongoUri, temporal } = await provideBackends(settings, createLog(settings), stack).catch(
    async (error) => {
      await stack.disposeAsync();
      throw error;
    },
  );
  // After Ctrl-C, vitest exits without its teardown, and the servers are in groups of their own.
  process.once('exit', () => {
    for (const name of ['mongodb', 'temporal']) {
      const pid = new DataFolder(folder.path).read(`${name}.pid`);
      if (pid) process.kill(Number(pid), 'SIGKILL');
    }
  });
  process.env.SLUICE_TEST_MONGODB_URI = mongoUri;
  process.env.SLUICE_TEST_TEMPORAL_ADDRESS = temporal.address;
  return () => stack.disposeAsync();
}
