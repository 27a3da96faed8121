import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Item } from '../model.ts';
import type { Entry } from '../store.ts';
import { probeItem, type Settled, type Verdict, withoutAddresses } from './probe.ts';
import { enterPhase, STEP_MS, type SyncRun, type SyncStep } from './run.ts';

const BATCH_SIZE = 200;
const IN_PARALLEL = 16;
const IN_PARALLEL_PER_HOST = 4;
/** However fast the servers answer, most of the event loop is left to calls. */
const START_EVERY_MS = 8;
const SAVE_EVERY_MS = 500;
const MAX_REFUSALS = 5;
const MAX_WAIT_MS = 5 * 60_000;

type Unprobed = Entry & { item: Item; origin: string };
type InTurn = <Result>(probe: () => Promise<Result> | undefined) => Promise<Result | undefined>;
type Change = Pick<Entry, '_id'> & Partial<Entry>;

export async function probeServers(run: SyncRun): Promise<SyncStep> {
  const { entries } = run.store;
  const unprobed = { generation: run.progress.id, state: 'unprobed' } as const;
  for (const until = Date.now() + STEP_MS; Date.now() < until;) {
    const batch = await entries
      .find({ ...unprobed, notBefore: { $not: { $gt: new Date() } } })
      .sort({ refusals: 1 })
      .limit(BATCH_SIZE)
      .lean<Unprobed[]>();
    if (batch.length === 0) break;
    await probeBatch(run, batch);
  }

  const soonest = await entries.findOne(unprobed).sort({ notBefore: 1 }).lean();
  if (!soonest) return enterPhase(run, 'swapIn', 0);
  const waitMs = Math.max(0, Number(soonest.notBefore ?? 0) - Date.now());
  return { next: 'probeServers', waitMs, count: await entries.countDocuments(unprobed) };
}

/** What is found is saved as it comes, so that a crash repeats only the last moment's probes. */
async function probeBatch(run: SyncRun, batch: Unprobed[]): Promise<void> {
  const unsaved: Change[] = [];
  const overall = pLimit(IN_PARALLEL);
  const starts = pLimit(1);
  const inTurn: InTurn = (probe) => overall(() => starts(sleep, START_EVERY_MS).then(probe));
  const hosts = Map.groupBy(batch, ({ origin }) => origin);
  const probing = Promise.all(
    [...hosts].map(([origin, entries]) => probeHost(run, origin, entries, inTurn, unsaved)),
  ).then(() => true);

  for (let finished = false; !finished;) {
    finished = await Promise.race([probing, sleep(SAVE_EVERY_MS, false)]);
    // Connections that a shutdown cuts say nothing about their servers.
    run.stopping.throwIfAborted();
    await run.store.write(unsaved.splice(0), 'change');
  }
}

async function probeHost(
  run: SyncRun,
  origin: string,
  entries: Unprobed[],
  inTurn: InTurn,
  unsaved: Change[],
): Promise<void> {
  const refused: string[] = [];
  let waitMs = 0;
  let hasServed = false;
  const isHalted = () => refused.length > 0 || run.stopping.aborted;

  await pLimit(IN_PARALLEL_PER_HOST).map(entries, async (entry) => {
    if (entry.refusals >= MAX_REFUSALS) {
      unsaved.push(changeFor(entry, await giveUp(run, entry.item)));
      return;
    }
    if (isHalted()) return;
    const verdict = await inTurn(() => (isHalted() ? undefined : judge(run, entry.item)));
    if (verdict && 'waitMs' in verdict) {
      refused.push(entry._id);
      waitMs = Math.max(waitMs, verdict.waitMs);
    } else if (verdict) {
      hasServed = true;
      unsaved.push(changeFor(entry, verdict));
    }
  });
  if (refused.length > 0) await pauseHost(run, origin, { refused, waitMs, hasServed });
}

async function pauseHost(
  { store: { entries }, progress }: SyncRun,
  origin: string,
  { refused, waitMs, hasServed }: { refused: string[]; waitMs: number; hasServed: boolean },
): Promise<void> {
  const waiting = { generation: progress.id, state: 'unprobed', origin } as const;
  if (waitMs > MAX_WAIT_MS) {
    await entries.updateMany(waiting, { refusals: MAX_REFUSALS });
    return;
  }
  // A host that serves nobody spends the patience of all its entries, not of four at a time.
  await entries.updateMany(waiting, {
    $set: { notBefore: new Date(Date.now() + waitMs) },
    $inc: { refusals: hasServed ? 0 : 1 },
  });
  // Those that it refused go to the back, so that they hold up no others.
  await entries.updateMany({ _id: { $in: refused } }, { $inc: { refusals: 1 } });
}

/** Whatever a server does to its probe, it costs only its own entry. */
function judge({ outbound }: SyncRun, item: Item): Promise<Verdict> {
  return probeItem(outbound, item).catch(() =>
    withoutAddresses(item, { reason: 'down', detail: 'Its answer could not be understood.' }),
  );
}

/** A busy server is not a dead one, so it stays as the last sync found it. */
async function giveUp({ store, state }: SyncRun, item: Item): Promise<Settled> {
  const known = state.live && (await store.findItem([state.live.id], item.id));
  if (known) return { item: known, answered: true };
  return withoutAddresses(item, { reason: 'down', detail: 'It kept turning requests away.' });
}

function changeFor({ _id }: Entry, verdict: Settled): Change {
  return { _id, state: 'item' in verdict ? 'listed' : 'left_out', ...verdict };
}
