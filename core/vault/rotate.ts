import { setTimeout as sleep } from 'node:timers/promises';
import type { RunningProcess } from '../organization/presence.ts';
import { StartupError } from '../problem.ts';
import type { Foundation } from '../services.ts';
import { resealAll, type Resealed } from './reseal.ts';

const PATIENCE_MS = 15_000;
const LOOK_EVERY_MS = 50;

export interface Rotation extends Resealed {
  dataKey: number;
  changesSecretKey: boolean;
}

/**
 * Every process can open with the new data key before any seals with it, and old keys go on
 * opening. So all is readable wherever this stops.
 */
export async function rotateSecrets(
  foundation: Foundation,
  patienceMs = PATIENCE_MS,
): Promise<Rotation> {
  const { keyring, vault } = foundation;
  const { step: offer, changesSecretKey } = await keyring.offer();
  const unready = await stragglers(foundation, offer, patienceMs);
  if (unready.length > 0) {
    await keyring.finish(offer);
    throw new StartupError(
      `Nothing was rotated, because these could not take the new key: ${named(unready)}. Start every process with this command's SLUICE_SECRET_KEY and SLUICE_PREVIOUS_SECRET_KEY, then run it again.`,
    );
  }

  const adoption = await keyring.adopt(offer);
  const behind = await stragglers(foundation, adoption, patienceMs);
  if (behind.length > 0) {
    throw new StartupError(
      `The new key is in use, but these still seal with the old one: ${named(behind)}. Restart them, then run this again.`,
    );
  }
  await keyring.finish(adoption);
  return { dataKey: vault.current, changesSecretKey, ...(await resealAll(foundation)) };
}

async function stragglers(
  { keyring, presence }: Foundation,
  step: string,
  patienceMs: number,
): Promise<RunningProcess[]> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const [alive, ready] = await Promise.all([presence.alive(), keyring.whoTook(step)]);
    const behind = alive.filter(({ _id }) => !ready.includes(_id));
    if (behind.length === 0 || performance.now() > deadline) return behind;
    await sleep(LOOK_EVERY_MS);
  }
}

function named(processes: RunningProcess[]): string {
  return processes.map(({ role, host }) => `the process on ${host} (role ${role})`).join(', ');
}
