import { operator } from '../../core/trail/model.ts';
import { rotateSecrets } from '../../core/vault/rotate.ts';
import { counted } from '../../core/words.ts';
import { besideRunningSluice } from '../beside.ts';
import { DataFolder } from '../embedded/data-folder.ts';
import {
  PREVIOUS_KEYS_FILE,
  replaceGeneratedKey,
  SECRET_KEY_FILE,
} from '../embedded/secret-keys.ts';
import { readSettings, type Settings } from '../settings.ts';
import { print } from './print.ts';

export async function rotate(): Promise<void> {
  const settings = readSettings(process.env);
  const deed = {
    actor: operator('command'),
    action: 'sluice secrets:rotate',
    summary: "Rotated the vault's keys",
  };
  const { dataKey, changesSecretKey, resealed, damaged } = await besideRunningSluice((services) =>
    services.trail.record(deed, () => {
      if (!settings.SLUICE_SECRET_KEY)
        replaceGeneratedKey(new DataFolder(settings.SLUICE_DATA_DIR));
      return rotateSecrets(services);
    }),
  );
  print([
    `Every process uses data key ${dataKey}, and ${counted(resealed, 'stored value')} moved to it. Agent keys and API tokens work as before.`,
    aboutSecretKey(settings, changesSecretKey),
  ]);
  if (damaged.length === 0) return;
  print(
    damaged.map((place) => `Left as it was, because no key opens it: ${place}`),
    process.stderr,
  );
  process.exitCode = 1;
}

function aboutSecretKey(settings: Settings, hasChanged: boolean): string {
  const folder = new DataFolder(settings.SLUICE_DATA_DIR);
  if (!settings.SLUICE_SECRET_KEY)
    return `The secret key is new: replace your copy of ${folder.path(SECRET_KEY_FILE)}. Earlier backups need the earlier keys, which are in ${folder.path(PREVIOUS_KEYS_FILE)}.`;
  if (hasChanged || settings.SLUICE_PREVIOUS_SECRET_KEY)
    return 'Only SLUICE_SECRET_KEY opens the database now. Take SLUICE_PREVIOUS_SECRET_KEY out of the settings, and keep it for as long as you keep earlier backups.';
  return 'The secret key is unchanged. To change it too, start every process with a new SLUICE_SECRET_KEY and the old one as SLUICE_PREVIOUS_SECRET_KEY, and run this again with both.';
}
