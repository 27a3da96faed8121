import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { seedDemo } from '../demo/seed.ts';
import { runGateway } from '../gateway.ts';
import { readSettings } from '../settings.ts';

export async function demo(): Promise<void> {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'sluice-demo-'));
  // Whatever the shell has set, a demo never touches real data.
  const settings = readSettings({
    ...process.env,
    SLUICE_DATA_DIR: folder.path,
    SLUICE_CONFIG: undefined,
    SLUICE_FILES_ONLY: undefined,
    MONGODB_URI: undefined,
    TEMPORAL_ADDRESS: undefined,
  });
  await runGateway(settings, { role: 'all', prepare: seedDemo });
}
