import {
  type Client,
  ScheduleAlreadyRunning,
  type ScheduleOptions,
  ScheduleOverlapPolicy,
} from '@temporalio/client';
import { REPAIR_SCHEDULE, TASK_QUEUE } from '../../workflows/names.ts';
import type { Settings } from '../settings.ts';

/** Each has a fixed id, so however many workers start, there is one of each. */
export async function ensureSchedules(client: Client, settings: Settings): Promise<void> {
  await ensure(client, {
    scheduleId: REPAIR_SCHEDULE,
    spec: { intervals: [{ every: Math.round(settings.SLUICE_REPAIR_EVERY_S) * 1000 }] },
    action: {
      type: 'startWorkflow',
      workflowType: 'repair',
      taskQueue: TASK_QUEUE,
      staticSummary: 'Resend lost signals, and settle calls whose process died',
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP, catchupWindow: '10 seconds' },
  });
}

async function ensure(client: Client, options: ScheduleOptions): Promise<void> {
  try {
    await client.schedule.create(options);
  } catch (error) {
    if (!(error instanceof ScheduleAlreadyRunning)) throw error;
    const { spec, action, policies } = options;
    await client.schedule
      .getHandle(options.scheduleId)
      .update(({ state }) => ({ spec, action, policies, state }));
  }
}
