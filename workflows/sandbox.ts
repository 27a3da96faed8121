import {
  ActivityFailure,
  condition,
  continueAsNew,
  proxyActivities,
  workflowInfo,
} from '@temporalio/workflow';
import type { HolderActivities, SandboxActivities } from '../activities/sandbox.ts';
import { watchForChanges } from './look-again.ts';
import { ownTaskQueue } from './names.ts';

const { leaseSandbox } = proxyActivities<SandboxActivities>({
  startToCloseTimeout: '1 minute',
  heartbeatTimeout: '6 seconds',
  retry: { initialInterval: '500 milliseconds', maximumInterval: '5 seconds' },
});

const { runTrial } = proxyActivities<SandboxActivities>({
  startToCloseTimeout: '30 minutes',
  heartbeatTimeout: '30 seconds',
  retry: { maximumAttempts: 1 },
});

/**
 * Keeps one local server running, from its connector's creation to its removal: on the worker that
 * holds its lease, again after a pause when it fails, and not at all while it is idle or disabled.
 */
export async function sandboxLifecycle(name: string): Promise<string> {
  const { look, mayHaveChanged } = watchForChanges();

  while (!workflowInfo().continueAsNewSuggested) {
    const { state, holder, lookAgainInMs } = await look(() => leaseSandbox(name));
    if (holder !== undefined) await runOn(holder, name);
    else if (state === 'removed' && !mayHaveChanged()) return state;
    else if (lookAgainInMs === undefined) await condition(mayHaveChanged);
    else await condition(mayHaveChanged, lookAgainInMs, { summary: 'Backing off' });
  }
  return continueAsNew<typeof sandboxLifecycle>(name);
}

/** Returns when the server has ended, or its worker is silent. The next lease sorts out which. */
async function runOn(holder: string, name: string): Promise<void> {
  const { runSandbox } = proxyActivities<HolderActivities>({
    taskQueue: ownTaskQueue(holder),
    scheduleToStartTimeout: '3 seconds',
    startToCloseTimeout: '365 days',
    heartbeatTimeout: '6 seconds',
    retry: { maximumAttempts: 1 },
  });
  try {
    await runSandbox(name);
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
  }
}

/** Gives a server that is being tested a temporary sandbox, on any worker. */
export function sandboxTrial(key: string): Promise<string> {
  // It is started with the signal, like the others, and has no use for it.
  watchForChanges();
  return runTrial(key);
}
