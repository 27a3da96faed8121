import { type Client, ScheduleOverlapPolicy } from '@temporalio/client';
import { CHECK_SCHEDULE, REPAIR_SCHEDULE, TASK_QUEUE } from '../../workflows/names.ts';
import type { Settings } from '../settings.ts';
import { ensureCatalogSchedule } from './catalog.ts';
import { ensureSchedule, removeSchedule } from './schedule.ts';

export async function ensureSchedules(client: Client, settings: Settings): Promise<void> {
  await ensureCatalogSchedule(client, settings);
  await ensureCheckSchedule(client, settings);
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

function ensureCheckSchedule(client: Client, settings: Settings): Promise<void> {
  if (settings.CONNECTOR_CHECK_MIN === 0) return removeSchedule(client, CHECK_SCHEDULE);
  const periodMs = Math.ceil(settings.CONNECTOR_CHECK_MIN * 60) * 1000;
  return ensureSchedule(client, {
    scheduleId: CHECK_SCHEDULE,
    spec: { intervals: [{ every: periodMs }] },
    action: {
      type: 'startWorkflow',
      workflowType: 'checkRound',
      taskQueue: TASK_QUEUE,
      args: [periodMs],
      staticSummary: 'Check every connector for changed tools and failed authentication',
    },
    policies: {
      overlap: ScheduleOverlapPolicy.BUFFER_ONE,
      catchupWindow: Math.max(periodMs, 10_000),
    },
  });
}
