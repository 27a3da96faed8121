import {
  condition,
  continueAsNew,
  defineSignal,
  proxyActivities,
  setHandler,
  workflowInfo,
} from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { LOOK_AGAIN } from './names.ts';

const { tendGrant } = proxyActivities<Activities>({
  // Renewed tokens are held until MongoDB takes them; the heartbeat is what notices a dead worker.
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '6 seconds',
  retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
});

/** Renews one grant ahead of each expiry, and revokes it once its connector is gone. */
export async function oauthRenewal(grantId: string): Promise<string> {
  let mayHaveChanged = false;
  setHandler(defineSignal(LOOK_AGAIN), () => void (mayHaveChanged = true));

  while (!workflowInfo().continueAsNewSuggested) {
    mayHaveChanged = false;
    const { state, lookAgainInMs } = await tendGrant(grantId);
    if (mayHaveChanged) continue;
    if (lookAgainInMs === undefined) return state;
    await condition(() => mayHaveChanged, lookAgainInMs, { summary: `While ${state}` });
  }
  return continueAsNew<typeof oauthRenewal>(grantId);
}
