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

const { advanceApproval } = proxyActivities<Activities>({
  // The dispatch sets its own deadline; the heartbeat is what notices a dead worker.
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '6 seconds',
  retry: { initialInterval: '500 milliseconds', maximumInterval: '5 seconds' },
});

/**
 * Waits for a decision or the expiry, and sees the call dispatched once. The signal carries no
 * decision, so nobody can approve a call from Temporal.
 */
export async function approval(approvalId: string): Promise<string> {
  let mayHaveChanged = false;
  setHandler(defineSignal(LOOK_AGAIN), () => void (mayHaveChanged = true));

  while (!workflowInfo().continueAsNewSuggested) {
    mayHaveChanged = false;
    const { status, lookAgainInMs } = await advanceApproval(approvalId);
    if (lookAgainInMs === undefined) return status;
    await condition(() => mayHaveChanged, lookAgainInMs, { summary: `While ${status}` });
  }
  return continueAsNew<typeof approval>(approvalId);
}
