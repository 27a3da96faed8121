import type { UpdateQuery } from 'mongoose';
import type { Outbound } from '../../outbound/outbound.ts';
import type { SyncedSource } from '../model.ts';
import type { CatalogStore, Progress, SourceState, SyncPhase } from '../store.ts';

/** What a workflow is told after each step. It stays in Temporal's history. */
export interface SyncStep {
  next: SyncPhase | 'done';
  waitMs?: number;
  count?: number;
}

/** A sync cannot go on. The message is shown on the sources page. */
export class SyncFailure extends Error {}

/** A step hands back to its workflow after this long, so that an operator sees it advance. */
export const STEP_MS = 30_000;

/** One source's sync, as it stood when the current step began. */
export interface SyncRun {
  source: SyncedSource;
  address: URL;
  state: SourceState;
  progress: Progress;
  /** The live generations of the sources that come before this one. */
  earlier: string[];
  store: CatalogStore;
  outbound: Outbound;
  stopping: AbortSignal;
}

/** Does nothing once the sync is further on, as it is when an attempt that was given up wakes. */
export async function saveProgress(run: SyncRun, update: UpdateQuery<SourceState>): Promise<void> {
  const { id, phase, read } = run.progress;
  await run.store.sources.updateOne(
    { _id: run.source, 'progress.id': id, 'progress.phase': phase, 'progress.read': read },
    update,
  );
}

export async function enterPhase(run: SyncRun, phase: SyncPhase, count: number): Promise<SyncStep> {
  await saveProgress(run, { 'progress.phase': phase });
  return { next: phase, count };
}
