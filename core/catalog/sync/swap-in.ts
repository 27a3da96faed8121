import type { Reason } from '../model.ts';
import type { Generation } from '../store.ts';
import { saveProgress, SyncFailure, type SyncRun, type SyncStep } from './run.ts';

/** So many servers do not all go in one day: the source or our own network is at fault. */
const TOO_MANY_TO_BE_GONE = 10;

export async function swapIn(run: SyncRun): Promise<SyncStep> {
  const { entries } = run.store;
  const { id, address, read } = run.progress;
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
  const before = run.state.live?.address === address ? run.state.live : { listed: 0, answered: 0 };
  if (read === (leftOut.invalid ?? 0) && before.listed >= TOO_MANY_TO_BE_GONE)
    throw new SyncFailure('Its answer has no entry that can be read.');
  if (answered === 0 && Math.min(before.answered, leftOut.down ?? 0) >= TOO_MANY_TO_BE_GONE)
    throw new SyncFailure("None of its servers could be reached. Check Sluice's own network.");

  const live: Generation = { id, address, syncedAt: new Date(), listed, leftOut, answered };
  await saveProgress(run, { $set: { live }, $unset: { progress: 1, failure: 1, pause: 1 } });
  return { next: 'done', count: listed };
}
