import { condition, continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { watchForChanges } from './look-again.ts';

const { tendGrant } = proxyActivities<Activities>({
  // Renewed tokens are held until MongoDB takes them; the heartbeat is what notices a dead worker.
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '6 seconds',
  retry: { initialInterval: '1 second', maximumInterval: '30 seconds' },
});

/** Renews one grant ahead of each expiry, and revokes it once its connector is gone. */
export async function oauthRenewal(grantId: string): Promise<string> {
  const { look, mayHaveChanged } = watchForChanges();

  while (!workflowInfo().continueAsNewSuggested) {
    const { state, lookAgainInMs } = await look(() => tendGrant(grantId));
    if (mayHaveChanged()) continue;
    if (lookAgainInMs === undefined) return state;
    await condition(mayHaveChanged, lookAgainInMs, { summary: `While ${state}` });
  }
  return continueAsNew<typeof oauthRenewal>(grantId);
}
