import type { Context } from 'koa';
import type { z } from 'zod';
import type { LocalEdit } from '../../core/connectors/local-edit.ts';
import type { LocalConnector } from '../../core/connectors/model.ts';
import { rowOrNotFound } from '../../core/organization/draft.ts';
import { Problem } from '../../core/problem.ts';
import { isAlive } from '../../core/sandbox/lease.ts';
import { trialKey } from '../../core/sandbox/model.ts';
import { restartSandbox } from '../../core/sandbox/reach.ts';
import type { Watcher } from '../../core/sandbox/trial.ts';
import type { Services } from '../../core/services.ts';
import type { localPackageEdit } from '../contract/local-package.ts';
import type * as contract from '../contract/sandbox.ts';
import type { Handlers } from './handler.ts';
import { sandboxView } from './sandbox-views.ts';

/** A trial ends when the request that waits for it does. */
export function watcherOf(ctx: Context, body: { progress_id?: string }): Watcher {
  const gone = new AbortController();
  ctx.res.once('close', () => gone.abort());
  return { progressId: body.progress_id, signal: gone.signal };
}

export function localEditOf({
  idle_stop_s: idleStopSeconds,
  ...rest
}: z.output<typeof localPackageEdit>): LocalEdit {
  return { ...rest, idleStopSeconds };
}

function localConnector({ organization }: Services, name: string): LocalConnector {
  const connector = rowOrNotFound(organization.snapshot, 'connectors', name);
  if (!connector.stdio) throw Problem.notFound('local server', name);
  return connector;
}

async function show(
  services: Services,
  connector: LocalConnector,
): Promise<z.output<typeof contract.sandbox>> {
  const stored = await services.sandboxes.store.get(connector.id);
  const status = stored?.uid === connector.uid ? stored : undefined;
  // What was stored of an earlier plan, or by a worker that has died, is about to be overtaken.
  const isCurrent =
    status?.plan === services.credentials.local.planOf(connector).fingerprint &&
    ((!status.url && status.state !== 'starting') || (await isAlive(services, status.lease)));
  const state = isCurrent && status.state !== 'stopped' ? status.state : 'waiting';
  return sandboxView(
    { ...status, state: connector.enabled ? state : 'stopped' },
    connector.stdio.egress,
  );
}

export const sandboxHandlers: Handlers<typeof contract.sandboxRoutes> = {
  'GET /api/connectors/{name}/sandbox': ({ params, services }) =>
    show(services, localConnector(services, params.name)),

  'POST /api/connectors/{name}/sandbox/restart': async ({ params, services }) => {
    const connector = localConnector(services, params.name);
    if (!connector.enabled)
      throw Problem.conflict(
        'disabled',
        'This connector is disabled. Enable it to start its server.',
      );
    await restartSandbox(services, connector);
    return show(services, connector);
  },

  // The request that starts the test may not have arrived yet, so an unknown id is one that waits.
  'GET /api/sandbox-tests/{id}': async ({ params, services }) =>
    sandboxView((await services.sandboxes.store.get(trialKey(params.id))) ?? { state: 'waiting' }),
};
