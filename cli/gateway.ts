import { once } from 'node:events';
import { flushCompileCache } from 'node:module';
import { createApp, createProbeApp } from '../api/app.ts';
import type { Role } from '../core/organization/presence.ts';
import { needsOwner, setupToken } from '../core/people/owner.ts';
import type { Services } from '../core/services.ts';
import { endOfTurn } from '../core/turn.ts';
import { keepEndingAbandonedTransactions } from '../core/storage/abandoned.ts';
import { provideBackends } from './embedded/backends.ts';
import { Listener } from './listener.ts';
import { createLog } from './log.ts';
import { createServices } from './services.ts';
import type { Settings } from './settings.ts';
import { watchForStop } from './stop-signal.ts';
import { startTelemetry } from './telemetry.ts';
import { temporalClient, workflowsOn } from './temporal/client.ts';
import { temporalConnection } from './temporal/connection.ts';

export interface GatewayOptions {
  role: Role;
  /** Runs before the first request is served. What it returns is printed under the links. */
  prepare?: (services: Services, stack: AsyncDisposableStack) => Promise<string | void>;
}

/** Runs Sluice until it is told to stop, then stops all that it started, last first. */
export async function runGateway(
  settings: Settings,
  { role, prepare }: GatewayOptions,
): Promise<void> {
  const stop = watchForStop(settings.SLUICE_DRAIN_S * 1000);
  const stopping = stop.requested;
  const stopRequested = once(stopping, 'abort');
  const patiently = async (work: Promise<unknown>) => {
    await Promise.race([work.catch(() => {}), stop.impatient]);
  };
  const log = createLog(settings);
  await using stack = new AsyncDisposableStack();

  const listener = stack.use(new Listener());
  await listener.listen(settings.SLUICE_HOST, settings.SLUICE_PORT);
  // The worker's code is large, and loads while the databases start.
  const workerModule = role === 'api' ? undefined : import('./temporal/worker.ts');
  const { mongoUri, temporal } = await provideBackends(settings, log, stack);
  const server = temporalConnection(temporal.address, settings);
  const client = temporalClient(server, settings.TEMPORAL_NAMESPACE, stack);
  const services = await createServices(
    { settings, log, mongoUri, workflows: workflowsOn(client), stopping },
    stack,
  );
  const leave = await services.presence.announce(role);
  stack.defer(() => patiently(services.recorder.flushed().then(leave)));
  void keepEndingAbandonedTransactions(services.database, log, stopping);
  await startTelemetry(services, settings, { role, embeddedTemporalUi: temporal.uiUrl }, stack);

  const epilogue = await prepare?.(services, stack);
  const working = (await workerModule)?.runWorker(services, settings, { server, client });
  const app =
    role === 'worker' ? createProbeApp(services) : createApp(services, settings.SLUICE_HOST);
  const handle = app.callback();
  listener.serve((request, response) => void endOfTurn().then(() => handle(request, response)));
  process.stdout.write(banner(services, role, temporal.uiUrl) + (epilogue ?? ''));
  // Node would write it only at a clean exit, and the next start may follow a crash.
  flushCompileCache();

  await stopRequested;
  await patiently(Promise.all([listener.drain(), working]));
  await patiently(services.grants.renewalsStored());
}

function banner(services: Services, role: Role, temporalUi: string | undefined): string {
  if (role === 'worker') return 'The Sluice worker is ready.\n';
  const { publicUrl } = services.settings;
  const lines = [
    'Sluice is ready.',
    '',
    `  Console      ${publicUrl}`,
    `  MCP          ${publicUrl}/mcp`,
    ...(temporalUi ? [`  Temporal UI  ${temporalUi}`] : []),
    ...(needsOwner(services.organization.snapshot)
      ? [
          '',
          'Create the owner with this link, which works once:',
          '',
          `  ${publicUrl}/setup#token=${setupToken(services)}`,
        ]
      : []),
  ];
  return `\n${lines.join('\n')}\n\n`;
}
