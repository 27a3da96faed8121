import type { Reason } from '../model.ts';
import type { Generation } from '../store.ts';
import { saveProgress, SyncFailure, type SyncRun, type SyncStep } from './run.ts';

/** When this many servers answered last time and none does now, the fault is on our side. */
const TOO_MANY_TO_BE_DOWN = 10;

export async function swapIn(run: SyncRun): Promise<SyncStep> {
  const { entries } = run.store;
  const { id, address } = run.progress;
  const [listed, answered, reasons] = await Promise.all([
    entries.countDocuments({ generation: id, state: 'listed' }),
    entries.countDocuments({ generation: id, answered: true }),
    entries.aggregate<{ _id: Reason; count: number }>([
      { $match: { generation: id, state: 'left_out' } },
      { $sortByCount: '$leftOut.reason' },
    ]),
  ]);
  const leftOut: Generation['leftOut'] = Object.fromEntries(
    reasons.map(({ _id, count }) => [_id, count]),
  );
  const answeredBefore = run.state.live?.address === address ? run.state.live.answered : 0;
  if (answered === 0 && Math.min(answeredBefore, leftOut.down ?? 0) >= TOO_MANY_TO_BE_DOWN)
    throw new SyncFailure("None of its servers could be reached. Check Sluice's own network.");

  const live: Generation = { id, address, syncedAt: new Date(), listed, leftOut, answered };
  await saveProgress(run, { $set: { live }, $unset: { progress: 1, failure: 1, pause: 1 } });
  return { next: 'done', count: listed };
}
