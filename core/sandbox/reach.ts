// Getting through to a connector's sandbox from any process, and having it started if need be.
import type { LocalConnector } from '../connectors/model.ts';
import { type ConnectionError, type Probe, readOffer } from '../connectors/probe.ts';
import type { Services } from '../services.ts';
import { connectionErrorOf, NO_WORKER } from './fault.ts';
import { Patience } from './patience.ts';

/** A call waits for a restart that is due within this time, and is refused if it is not. */
const SOON_MS = 1_500;
const UNREACHABLE_WORKER = {
  code: 'sandbox_failed',
  message: 'The worker that runs the server cannot be reached. Check its SLUICE_SANDBOX_HOST.',
} as const;
const CHANGED: ConnectionError = {
  code: 'unreachable',
  message: 'The connector is disabled, or was changed while its server started.',
  suggestsOAuth: false,
};

const waits = new Map<string, Promise<ConnectionError | undefined>>();

/**
 * All the calls that a process has for a stopped server share one wait.
 * @returns why not, unless `credentials.forCall` now leads to the server
 */
export function reach(
  services: Services,
  connector: LocalConnector,
): Promise<ConnectionError | undefined> {
  const { fingerprint } = services.credentials.local.planOf(connector);
  const wait =
    waits.get(fingerprint) ??
    awaitStart(services, connector, SOON_MS).finally(() => waits.delete(fingerprint));
  waits.set(fingerprint, wait);
  return wait;
}

/** For a check, which does not sit out a back-off, and reports the first failure. */
export async function probeRunning(
  services: Services,
  connector: LocalConnector,
  timeoutSeconds: number,
): Promise<Probe> {
  const { credentials, sandboxes } = services;
  if (!credentials.local.held(connector)) {
    await sandboxes.store.change({ _id: connector.id, state: 'failed' }, { state: 'waiting' });
    const error = await awaitStart(services, connector, -Infinity);
    if (error) return { ok: false, error };
  }
  return readOffer(credentials.forCall(connector), 'http', { timeoutSeconds });
}

/** Calls in flight are cut off. */
export async function restartSandbox(services: Services, connector: LocalConnector): Promise<void> {
  await services.sandboxes.store.change(
    { _id: connector.id },
    {
      state: 'waiting',
      run: undefined,
      url: undefined,
      stage: undefined,
      failure: undefined,
      failuresInARow: undefined,
    },
  );
  services.credentials.local.drop(connector);
  await services.workflows.lookAtSandbox(connector.id);
}

async function awaitStart(
  services: Services,
  connector: LocalConnector,
  soonMs: number,
): Promise<ConnectionError | undefined> {
  const {
    organization,
    credentials: { local },
    sandboxes: { store },
    workflows,
  } = services;
  const { id } = connector;
  const plan = local.planOf(connector);
  const patience = new Patience(services, () => workflows.lookAtSandbox(id));
  for (;;) {
    const status = await store.get(id);
    const latest = organization.snapshot.connectors.get(id);
    if (!latest?.stdio || !latest.enabled || local.planOf(latest).fingerprint !== plan.fingerprint)
      return CHANGED;

    const state = status?.plan === plan.fingerprint ? status.state : undefined;
    if (status && state === 'running' && (await local.open(plan, status))) return undefined;
    if (status?.failure && state === 'failed' && Number(status.retryAt) - Date.now() > soonMs)
      return connectionErrorOf(status.failure, status);
    if (state === 'idle' && (await store.change({ _id: id, state }, { state: 'waiting' })))
      patience.nudge();
    if (!(await patience.pause(status)))
      return connectionErrorOf(state === 'running' ? UNREACHABLE_WORKER : NO_WORKER);
  }
}
