import { randomBytes } from 'node:crypto';
import { StartupError } from '../../core/problem.ts';
import type { SecretKeys } from '../../core/vault/ring.ts';
import type { Settings } from '../settings.ts';
import { DataFolder } from './data-folder.ts';

export const SECRET_KEY_FILE = 'secret.key';
/** One key a line. Older backups need them. */
export const PREVIOUS_KEYS_FILE = 'secret.key.previous';

/** A key is generated only for a new database: for an old one it could only be the wrong key. */
export function secretKeysOf(settings: Settings, isNewDatabase: boolean): SecretKeys {
  const { SLUICE_SECRET_KEY, SLUICE_PREVIOUS_SECRET_KEY } = settings;
  const previous = SLUICE_PREVIOUS_SECRET_KEY ? [SLUICE_PREVIOUS_SECRET_KEY] : [];
  if (SLUICE_SECRET_KEY) return [SLUICE_SECRET_KEY, ...previous];

  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  const key = isNewDatabase ? folder.secret(SECRET_KEY_FILE) : folder.read(SECRET_KEY_FILE);
  if (key) return [key, ...previous, ...previousKeysIn(folder)];
  throw new StartupError(
    `This data was stored with a secret key that is not in ${folder.path(SECRET_KEY_FILE)}: set SLUICE_SECRET_KEY to it.`,
  );
}

/** The old key is put aside first, so that a crash at any point leaves one that fits. */
export function replaceGeneratedKey(folder: DataFolder): void {
  const keys = new Set([folder.secret(SECRET_KEY_FILE), ...previousKeysIn(folder)]);
  folder.write(PREVIOUS_KEYS_FILE, [...keys].join('\n'));
  folder.write(SECRET_KEY_FILE, randomBytes(32).toString('hex'));
}

function previousKeysIn(folder: DataFolder): string[] {
  return folder.read(PREVIOUS_KEYS_FILE)?.split(/\s+/) ?? [];
}
