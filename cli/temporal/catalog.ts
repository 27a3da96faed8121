import { type Client, ScheduleOverlapPolicy } from '@temporalio/client';
import type { CatalogWorkflows } from '../../core/catalog/catalog.ts';
import { syncedSources } from '../../core/catalog/settings.ts';
import { TASK_QUEUE } from '../../workflows/names.ts';
import { catalogSettings } from '../catalog.ts';
import type { Settings } from '../settings.ts';
import { ensureSchedule, removeSchedule } from './schedule.ts';

const SCHEDULE = 'registry-sync';
const DEADLINE_MS = 10_000;

/** Every run comes from the Schedule, so there is never more than one, on any replica. */
function runNext(client: Client): Promise<void> {
  return client.withDeadline(Date.now() + DEADLINE_MS, () =>
    client.schedule.getHandle(SCHEDULE).trigger(ScheduleOverlapPolicy.BUFFER_ONE),
  );
}

export function catalogWorkflows(client: Client): CatalogWorkflows {
  return { syncCatalog: () => runNext(client) };
}

export async function ensureCatalogSchedule(client: Client, settings: Settings): Promise<void> {
  const catalog = catalogSettings(settings);
  if (catalog.offline || syncedSources(catalog).length === 0)
    return removeSchedule(client, SCHEDULE);

  await ensureSchedule(client, {
    scheduleId: SCHEDULE,
    spec: { intervals: [{ every: catalog.syncEveryMs }] },
    action: {
      type: 'startWorkflow',
      workflowType: 'registrySync',
      taskQueue: TASK_QUEUE,
      staticSummary: "Read Docker's catalog and the MCP registry, and swap each in when whole",
    },
    policies: { overlap: ScheduleOverlapPolicy.SKIP },
  });
  // The run reads only a source that is new, has moved, has failed or is getting old.
  await runNext(client);
}
