import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import type { Logger } from 'pino';
import { createActivities } from '../../activities/index.ts';
import { sandboxActivities } from '../../activities/sandbox.ts';
import { repairApprovals } from '../../core/approvals/nudge.ts';
import { followAnnouncements } from '../../core/checks/announcements.ts';
import { followLocalServers } from '../../core/sandbox/follow.ts';
import type { Services } from '../../core/services.ts';
import { TASK_QUEUE } from '../../workflows/names.ts';
import type { Settings } from '../settings.ts';
import type { TemporalConnection } from './connection.ts';
import { OwnQueue } from './sandbox-queue.ts';
import { ensureSchedules } from './schedules.ts';
import { WORKFLOW_BUNDLE } from './workflow-bundle.ts';

const RECONNECT_MS = 1_000;

interface Temporal {
  server: TemporalConnection;
  client: Client;
}

/** Works until the process stops, through any absence of Temporal. */
export async function runWorker(
  services: Services,
  settings: Settings,
  temporal: Temporal,
): Promise<void> {
  const { log, stopping } = services;
  installRuntime(log);
  followAnnouncements(services);
  followLocalServers(services);
  for (let failures = 0; !stopping.aborted; failures++) {
    try {
      await work(services, settings, temporal, () => (failures = 0));
    } catch (error) {
      if (failures === 0 && !stopping.aborted)
        log.warn({ err: error }, 'The worker has no Temporal; approvals wait until it does');
      await sleep(RECONNECT_MS, undefined, { signal: stopping }).catch(() => {});
    }
  }
}

async function work(
  services: Services,
  settings: Settings,
  temporal: Temporal,
  onConnected: () => void,
): Promise<void> {
  const { stopping } = services;
  await using stack = new AsyncDisposableStack();
  const connection = await NativeConnection.connect(temporal.server);
  stack.defer(() => connection.close());
  await ensureSchedules(temporal.client, settings);

  const ownQueue = stack.use(new OwnQueue(services, connection, settings.TEMPORAL_NAMESPACE));
  const worker = await Worker.create({
    connection,
    namespace: settings.TEMPORAL_NAMESPACE,
    taskQueue: TASK_QUEUE,
    workflowBundle: { codePath: WORKFLOW_BUNDLE },
    activities: { ...createActivities(services), ...sandboxActivities(services, ownQueue) },
    maxCachedWorkflows: 200,
    // An approved call holds its slot while its server is slow, and must not starve the others.
    maxConcurrentActivityTaskExecutions: 2_000,
    // How long a workflow's next step waits for the worker that had it, which may have been killed.
    stickyQueueScheduleToStartTimeout: '2 seconds',
  });
  onConnected();
  // What was missed while no worker ran need not wait for the Schedule, which would also mend it.
  repairApprovals(services).catch(() => {});
  await worker.runUntil(async () => {
    if (!stopping.aborted) await once(stopping, 'abort');
  });
}

function installRuntime(log: Logger): void {
  const logger = new DefaultLogger('WARN', ({ level, message, meta }) => {
    const err: unknown = meta?.error;
    log[level === 'ERROR' ? 'error' : 'warn']({ source: 'temporal', err }, message);
  });
  Runtime.install({
    logger,
    shutdownSignals: [],
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
}
