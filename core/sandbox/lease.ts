import type { Services } from '../services.ts';
import { isDuplicateKey } from '../storage/database.ts';
import type { SandboxState } from './model.ts';

export interface Standing {
  state: SandboxState | 'removed';
  /** The process that is to run it now. */
  holder?: string;
  lookAgainInMs?: number;
}

/**
 * Says what a connector's sandbox is due for. A lease stays with its worker for as long as that
 * lives, since the install is there, and otherwise passes to this one.
 */
export async function leaseSandbox(services: Services, name: string): Promise<Standing> {
  const {
    organization,
    credentials,
    presence,
    sandboxes: { store },
  } = services;
  await organization.catchUp();
  const connector = organization.snapshot.connectors.get(name);
  if (!connector?.stdio) {
    await store.remove(name);
    return { state: 'removed' };
  }
  if (!connector.enabled) {
    await store.change({ _id: name }, { state: 'stopped', run: undefined, url: undefined });
    return { state: 'stopped' };
  }

  const status = await store.get(name);
  if (status?.plan === credentials.local.planOf(connector).fingerprint) {
    const { state, retryAt } = status;
    if (state === 'idle' && connector.stdio.idleStopSeconds) return { state };
    const pauseMs = Number(retryAt) - Date.now();
    if (state === 'failed' && pauseMs > 0) return { state, lookAgainInMs: pauseMs };
  }
  if (status && (await isAlive(services, status.lease)))
    return { state: status.state, holder: status.lease };

  const taken = { state: 'waiting', lease: presence.processId } as const;
  if (status) await store.change({ _id: name }, { ...taken, run: undefined, url: undefined });
  else
    await store.add({ _id: name, ...taken }).catch((error: unknown) => {
      if (!isDuplicateKey(error)) throw error;
    });
  return { state: 'waiting', holder: presence.processId };
}

export async function isAlive(
  { presence }: Services,
  process: string | undefined,
): Promise<boolean> {
  if (process === undefined) return false;
  return (
    process === presence.processId || (await presence.alive()).some(({ _id }) => _id === process)
  );
}
