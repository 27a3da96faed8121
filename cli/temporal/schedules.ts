import { type Client, ScheduleOverlapPolicy } from '@temporalio/client';
import { REPAIR_SCHEDULE, TASK_QUEUE } from '../../workflows/names.ts';
import type { Settings } from '../settings.ts';
import { ensureCatalogSchedule } from './catalog.ts';
import { ensureSchedule } from './schedule.ts';

export async function ensureSchedules(client: Client, settings: Settings): Promise<void> {
  await ensureCatalogSchedule(client, settings);
  await ensureSchedule(client, {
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
