import { proxyActivities } from '@temporalio/workflow';
import type { Activities, Repairs } from '../activities/index.ts';

const activities = proxyActivities<Activities>({
  startToCloseTimeout: '1 hour',
  heartbeatTimeout: '6 seconds',
  // The Schedule's next run is the retry.
  retry: { maximumAttempts: 1 },
});

/** Mends what a crash or an outage left between MongoDB and Temporal. */
export function repair(): Promise<Repairs> {
  return activities.repair();
}
