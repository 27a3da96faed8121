import {
  ActivityFailure,
  continueAsNew,
  proxyActivities,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import type { CatalogActivities } from '../activities/catalog.ts';
import type { SyncedSource } from '../core/catalog/model.ts';

const MAX_HISTORY_EVENTS = 1_000;

const activities = proxyActivities<CatalogActivities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '6 seconds',
  retry: { maximumAttempts: 12, maximumInterval: '1 minute' },
});

/** Docker's catalog goes first, since the registry leaves out what that already shows. */
export async function registrySync(
  sources: SyncedSource[] = ['docker', 'registry'],
): Promise<void> {
  for (const [index, source] of sources.entries()) {
    try {
      let step = await activities.beginSync(source);
      while (step.next !== 'done') {
        if (step.waitMs) await sleep(step.waitMs);
        if (workflowInfo().historyLength > MAX_HISTORY_EVENTS)
          await continueAsNew<typeof registrySync>(sources.slice(index));
        step = await activities[step.next](source);
      }
    } catch (error) {
      if (!(error instanceof ActivityFailure)) throw error;
      await activities.abandonSync(source);
    }
  }
}
