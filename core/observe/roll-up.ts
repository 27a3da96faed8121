// Keeps the roll-ups in step with the records, apart from any call. A step is one transaction, so
// a crash loses it whole, and any number of workers may try the same one.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientSession } from 'mongoose';
import { type CallRecord, RECORDS_COLLECTION } from '../records/model.ts';
import type { Services } from '../services.ts';
import { type Database, inTransaction, isDuplicateKey, within } from '../storage/database.ts';
import { idFloor, newId, timeOfId } from '../storage/ids.ts';
import { type Changes, lateChanges } from './changes.ts';
import { countRecords } from './count.ts';
import { floorTo, MINUTE, type Period, SPANS } from './periods.ts';
import { type Progress, PROGRESS_ID, type Rollups } from './rollups.ts';
import { Cells } from './sheet.ts';

const EVERY_MS = 5_000;
/** Most calls have ended by then. One that has not has its minute counted again. */
const SETTLING_MS = 10_000;
const MINUTES_A_STEP = 60;
const STEP_TIMEOUT_MS = 10 * MINUTE;

interface Step extends Period {
  minutes: Map<number, Cells>;
}

export async function keepRollingUp({ rollups, stopping, log }: Services): Promise<void> {
  for (let isBehind = false, isFailing = false; !stopping.aborted;) {
    if (!isBehind) await sleep(EVERY_MS, undefined, { signal: stopping }).catch(() => {});
    if (stopping.aborted) return;
    try {
      isBehind = await within(STEP_TIMEOUT_MS, rollUp(rollups, Date.now() - SETTLING_MS));
      isFailing = false;
    } catch (error) {
      if (!isFailing && !stopping.aborted)
        log.warn({ err: error }, 'Records could not be rolled up, so charts may be slow');
      isBehind = false;
      isFailing = true;
    }
  }
}

/** One step towards `target`. @returns whether this worker should take another at once */
export async function rollUp(rollups: Rollups, target: number): Promise<boolean> {
  const { database } = rollups;
  await using reading = database.getClient().startSession();
  const before = await rollups.progress.findOne(
    { _id: PROGRESS_ID },
    { session: reading, readConcern: 'majority' },
  );
  // The log is read before the records, so a change that the count misses is in the next step.
  const { until, changes } = await resume(database, before);
  const step: Step = { from: until, to: until, minutes: new Map() };
  for (const minute of changes.minutes) {
    const counted = { from: minute, to: Math.min(minute + MINUTE, until) };
    step.minutes.set(minute, new Cells());
    await countRecords(database, counted, MINUTE, step.minutes);
  }
  await advance(rollups, step, target);

  const after = {
    revision: newId(),
    until: step.to,
    resumeAfter: changes.resumeAfter,
    seenAt: changes.stoppedAt ?? reading.operationTime,
  };
  try {
    await inTransaction(database, async (session) => {
      const unchanged = { _id: PROGRESS_ID, revision: before?.revision ?? '' };
      await rollups.progress.replaceOne(unchanged, after, { session, upsert: true });
      await store(rollups, step, session);
    });
  } catch (error) {
    if (isDuplicateKey(error)) return false;
    throw error;
  }
  return step.to < target || changes.stoppedAt !== undefined;
}

/** Starts from the first record if MongoDB's log no longer reaches back to the last step. */
async function resume(
  database: Database,
  progress: Progress | null,
): Promise<{ until: number; changes: Changes }> {
  const until = progress?.until ?? 0;
  const changes = await lateChanges(database, {
    until,
    start: { resumeAfter: progress?.resumeAfter },
    withRemovals: true,
    mostMinutes: MINUTES_A_STEP,
  });
  return changes ? { until, changes } : resume(database, null);
}

async function advance(rollups: Rollups, step: Step, target: number): Promise<void> {
  const records = rollups.database.collection<CallRecord>(RECORDS_COLLECTION);
  const next = await records.findOne(
    { _id: { $gte: idFloor(step.from), $lt: idFloor(target) } },
    { sort: { _id: 1 }, projection: { _id: 1 } },
  );
  if (!next) {
    step.to = Math.max(step.from, target);
    return;
  }
  const first = floorTo(MINUTE, timeOfId(next._id));
  if (first < step.from && !step.minutes.has(first))
    step.minutes.set(first, await sumOf(rollups, MINUTE, first, MINUTE));
  step.to = Math.min(first + MINUTES_A_STEP * MINUTE, target);
  const rest = { from: Math.max(first, step.from), to: step.to };
  await countRecords(rollups.database, rest, MINUTE, step.minutes);
}

async function store(rollups: Rollups, step: Step, session: ClientSession): Promise<void> {
  const { from, to, minutes } = step;
  const replace = async (span: number, passed: object, counts: Map<number, Cells>) => {
    // What lies in the time that this step passed is left from before a start from the first record.
    const $or = [passed, { $in: [...counts.keys()] }].map((start) => ({ span, start }));
    await rollups.sheets.deleteMany({ $or }, { session });
    const sheets = [...counts].flatMap(([start, cells]) =>
      cells.sheets().map((sheet) => ({ span, start, ...sheet })),
    );
    await rollups.insert(sheets, session);
  };

  await replace(MINUTE, { $gte: from, $lt: to }, minutes);
  let shorter = MINUTE;
  for (const span of SPANS.slice(1)) {
    const counts = new Map<number, Cells>();
    for (const start of new Set([from, ...minutes.keys()].map((ms) => floorTo(span, ms)))) {
      if (start + span <= to)
        counts.set(start, await sumOf(rollups, shorter, start, span, session));
    }
    if (counts.size > 0) await replace(span, { $gt: from - span, $lte: to - span }, counts);
    shorter = span;
  }
}

async function sumOf(
  rollups: Rollups,
  span: number,
  from: number,
  length: number,
  session?: ClientSession,
): Promise<Cells> {
  const cells = new Cells();
  for await (const sheet of rollups.stored([{ span, from, to: from + length }], session))
    cells.addSheet(sheet);
  return cells;
}
