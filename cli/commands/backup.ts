import { existsSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { type Backup, writeBackup } from '../../core/backup/backup.ts';
import { StartupError } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { operator } from '../../core/trail/model.ts';
import { counted } from '../../core/words.ts';
import { besideRunningSluice } from '../beside.ts';
import { DataFolder } from '../embedded/data-folder.ts';
import { SECRET_KEY_FILE } from '../embedded/secret-keys.ts';
import { readSettings } from '../settings.ts';
import { print } from './print.ts';

const STANDARD_OUTPUT = '-';
const USUAL_SECONDS = 300;
const A_DAY_SECONDS = 86_400;

export async function backUp(file = defaultName()): Promise<void> {
  const isPiped = file === STANDARD_OUTPUT;
  if (isPiped && process.stdout.isTTY)
    throw new StartupError('A backup is not text: send it to a file or another command.');
  if (!isPiped && existsSync(file))
    throw new StartupError(`${file} exists already: name a new file.`);

  const settings = readSettings(process.env);
  const { takenAt, documents } = await besideRunningSluice(async (services) => {
    await using stack = new AsyncDisposableStack();
    // Nobody tunes the embedded server, so it is given the time that a large backup needs.
    if (!settings.MONGODB_URI) {
      await keepInstants(services, A_DAY_SECONDS);
      stack.defer(() => keepInstants(services, USUAL_SECONDS));
    }
    const writing = isPiped ? writeBackup(services, process.stdout) : save(services, file);
    const backup = await writing.catch((error: NodeJS.ErrnoException) => {
      if (!error.syscall) throw error;
      const destination = isPiped ? 'Standard output' : file;
      throw new StartupError(`${destination} cannot be written (${error.code}).`);
    });
    // Afterwards, or every backup would hold its own entry as one that never ended.
    const deed = { actor: operator('command'), action: 'sluice backup', summary: 'Took a backup' };
    await services.trail.record(deed, () => Promise.resolve());
    return backup;
  });
  const key = settings.SLUICE_SECRET_KEY
    ? 'SLUICE_SECRET_KEY'
    : new DataFolder(settings.SLUICE_DATA_DIR).path(SECRET_KEY_FILE);
  print(
    [
      `Saved ${counted(documents, 'document')}, as of ${takenAt}${isPiped ? '' : `, in ${file}`}.`,
      `The backup is encrypted and does not hold the secret key. Keep a copy of ${key} in another place: without it, nothing can be restored.`,
    ],
    isPiped ? process.stderr : process.stdout,
  );
}

/** The file gets its name only once it is whole. */
async function save(services: Services, file: string): Promise<Backup> {
  const partial = `${file}.${process.pid}.partial`;
  try {
    const handle = await open(partial, 'wx', 0o600);
    const backup = await writeBackup(services, handle.createWriteStream({ flush: true }));
    await rename(partial, file);
    return backup;
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error;
  }
}

async function keepInstants({ database }: Services, seconds: number): Promise<void> {
  const admin = database.getClient().db('admin');
  await admin.command({ setParameter: 1, minSnapshotHistoryWindowInSeconds: seconds });
}

function defaultName(): string {
  return `sluice-${new Date().toISOString().replaceAll(/[:-]|\.\d+/g, '')}.backup`;
}
