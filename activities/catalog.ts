import type { SyncedSource } from '../core/catalog/model.ts';
import type { SyncPhase } from '../core/catalog/store.ts';
import type { SyncStep } from '../core/catalog/sync/run.ts';
import type { Services } from '../core/services.ts';
import { withHeartbeat } from './heartbeat.ts';

type Step = (source: SyncedSource) => Promise<SyncStep>;

export type CatalogActivities = Record<SyncPhase | 'beginSync' | 'abandonSync', Step>;

export function catalogActivities({ catalog: { sync } }: Services): CatalogActivities {
  const advance =
    (phase: SyncPhase): Step =>
    (source) =>
      withHeartbeat(() => sync.advance(source, phase));
  return {
    beginSync: (source) => withHeartbeat(() => sync.begin(source)),
    readPages: advance('readPages'),
    dropDuplicates: advance('dropDuplicates'),
    probeServers: advance('probeServers'),
    swapIn: advance('swapIn'),
    abandonSync: (source) => sync.fail(source, "The sync kept failing; the worker's log says why."),
  };
}
