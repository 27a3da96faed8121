import { type FileHandle, open, stat } from 'node:fs/promises';
import { Archive } from '../../core/backup/archive.ts';
import { restoreBackup } from '../../core/backup/restore.ts';
import { StartupError } from '../../core/problem.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { operator } from '../../core/trail/model.ts';
import { Trail } from '../../core/trail/trail.ts';
import { counted } from '../../core/words.ts';
import { DataFolder } from '../embedded/data-folder.ts';
import { startMongod } from '../embedded/mongod.ts';
import { secretKeysOf } from '../embedded/secret-keys.ts';
import { createLog } from '../log.ts';
import { readSettings } from '../settings.ts';
import { print } from './print.ts';

export async function restore(file: string, { replace = false }): Promise<void> {
  const settings = readSettings(process.env);
  const log = createLog(settings);
  await using stack = new AsyncDisposableStack();
  const handle = stack.use(await openFile(file));
  const secretKeys = secretKeysOf(settings, false);
  const archive = await Archive.check(handle, secretKeys);
  const { takenAt } = archive.header;

  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  if (!settings.MONGODB_URI) stack.use(folder.lock());
  const mongoUri = settings.MONGODB_URI ?? (await startMongod(folder, settings, log, stack));
  const database = await openDatabase(mongoUri, log);
  stack.defer(() => database.close());
  const { documents, reopenedApprovals } = await restoreBackup(archive, {
    database,
    secretKeys,
    log,
    approvalExpiryMs: settings.SLUICE_APPROVAL_EXPIRY_S * 1000,
    mayReplace: replace,
  });
  const summary = `Restored the backup of ${takenAt}`;
  const deed = { actor: operator('command'), action: 'sluice restore', summary };
  await new Trail(database, log).record(deed, () => Promise.resolve());

  print([
    `Restored ${counted(documents, 'document')}, as of ${takenAt}. Nothing was dispatched.`,
    '',
    `Pending again: ${counted(reopenedApprovals, 'unfinished approval')}. Each is marked as one that may already have run; check on its server before you approve it.`,
    '',
    'Revocations, spend and tokens went back in time:',
    '  Keys, API tokens, passwords and grants that were revoked since then work again. Revoke them again.',
    '  What was spent since then is forgotten, so caps have that much room again.',
    '  OAuth tokens are those of that time. A connector or client whose token has been renewed since may have to be authorized again.',
    '  Calls since then have no record, and audit:verify does not know a head from after that time.',
    '  A secrets:rotate since then is undone. Run it again.',
    '',
    'Start Sluice with the same secret key as this command. Everybody signs in to the console again.',
  ]);
}

async function openFile(file: string): Promise<FileHandle> {
  try {
    if ((await stat(file)).isFile()) return await open(file);
  } catch (error) {
    throw new StartupError(`${file} cannot be read (${(error as NodeJS.ErrnoException).code}).`);
  }
  throw new StartupError(
    `${file} must be a file, since it is checked whole before it is restored.`,
  );
}
