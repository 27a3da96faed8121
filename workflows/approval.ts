import { condition, continueAsNew, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { Activities } from '../activities/index.ts';
import { watchForChanges } from './look-again.ts';

const { advanceApproval } = proxyActivities<Activities>({
  // The dispatch sets its own deadline; the heartbeat is what notices a dead worker.
  startToCloseTimeout: '1 day',
  heartbeatTimeout: '6 seconds',
  retry: { initialInterval: '500 milliseconds', maximumInterval: '5 seconds' },
});

// A channel's failure is a result, which says when to try again. These retries are for Sluice's own.
const { deliverNotice } = proxyActivities<Activities>({
  startToCloseTimeout: '5 minutes',
  heartbeatTimeout: '10 seconds',
  retry: { initialInterval: '2 seconds', maximumInterval: '1 minute' },
});

/** Waits for a decision or the expiry, sends notices meanwhile, and sees the call dispatched once. */
export async function approval(approvalId: string): Promise<string> {
  const { look, mayHaveChanged } = watchForChanges();

  let isOver = false;
  const deliveries = new Map<string, Promise<void>>();
  const deliver = async (id: string) => {
    while (!isOver) {
      const retryInMs = await deliverNotice(id);
      if (retryInMs === undefined) return;
      await condition(() => isOver, retryInMs, { summary: 'Before a notice is sent again' });
    }
  };
  const finish = () => {
    isOver = true;
    return Promise.all(deliveries.values());
  };

  while (!workflowInfo().continueAsNewSuggested) {
    const { status, lookAgainInMs, notices = [] } = await look(() => advanceApproval(approvalId));
    if (lookAgainInMs === undefined) return finish().then(() => status);
    // Beside the waiting, never before it: no channel can hold up a decision.
    for (const id of notices) if (!deliveries.has(id)) deliveries.set(id, deliver(id));
    await condition(mayHaveChanged, lookAgainInMs, { summary: `While ${status}` });
  }
  await finish();
  return continueAsNew<typeof approval>(approvalId);
}
