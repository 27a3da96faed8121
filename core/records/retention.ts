import type { mongo } from 'mongoose';
import type { Approval } from '../approvals/model.ts';
import { auditCollections, type Moment, momentOf } from '../audit/model.ts';
import { isSigned, sign } from '../audit/signatures.ts';
import type { Foundation } from '../services.ts';
import { type Database, isDuplicateKey } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';

const DAY_MS = 86_400_000;
const REMOVED_AT_ONCE = 2_000;
/** A long arrear is worked off over many rounds, so that the rest of the repair keeps its pace. */
const ROUND_MS = 5_000;

type Retained = Pick<Foundation, 'database' | 'vault'>;

export interface RetentionMark {
  /** Empty while retention has never run. */
  before: Moment;
  days?: number;
  isForged: boolean;
  mac?: string;
}

/** The time before which records may be missing. Only the key can move it. */
export async function readHorizon({ database, vault }: Retained): Promise<RetentionMark> {
  const stored = await auditCollections(database).horizon.findOne({ _id: 'horizon' });
  if (!stored) return { before: '', isForged: false };
  const { before, days, mac } = stored;
  return isSigned(vault, 'horizon', stored)
    ? { before, days, mac, isForged: false }
    : { before: '', isForged: true };
}

/**
 * Removes calls that are past retention, with all that hangs on them.
 * @returns how many documents it removed
 */
export async function applyRetention(
  retained: Retained,
  { retentionDays, approvalCollectMs }: { retentionDays?: number; approvalCollectMs: number },
): Promise<number> {
  if (!retentionDays) return 0;
  const { database } = retained;
  const due = idFloor(Math.floor(Date.now() - retentionDays * DAY_MS));
  const before = await oldestInUse(database, due, approvalCollectMs);
  if (!(await moveHorizon(retained, before, retentionDays))) return 0;

  const { records, links, verifications } = auditCollections(database);
  const payloadsOf = (kind: string) => ({ payload: { $gt: `${kind}/`, $lt: `${kind}/${before}` } });
  const expired: [string, mongo.Document][] = [
    ['payloads', payloadsOf('request')],
    ['approvals', { _id: { $lt: before } }],
    ['payloads', payloadsOf('approval')],
    [records.collectionName, { _id: { $lt: before } }],
    [links.collectionName, { lowest: { $lt: before }, upTo: { $lt: before } }],
    [verifications.collectionName, { _id: { $lt: before } }],
  ];
  const stopAt = performance.now() + ROUND_MS;
  let removed = 0;
  for (const [name, filter] of expired) {
    const collection = database.collection(name);
    while (performance.now() < stopAt) {
      const slice = collection.find(filter, { projection: { _id: 1 }, limit: REMOVED_AT_ONCE });
      const ids = await slice.map(({ _id }) => _id).toArray();
      if (ids.length === 0) break;
      removed += (await collection.deleteMany({ _id: { $in: ids } })).deletedCount;
    }
  }
  return removed;
}

/** A call that is not over, or whose outcome may still be collected, holds retention back. */
async function oldestInUse(database: Database, due: Moment, collectMs: number): Promise<Moment> {
  const approvals = database.collection<Approval>('approvals');
  const oldest = { sort: { _id: 1 } } as const;
  const [inFlight, open, justSettled] = await Promise.all([
    auditCollections(database).records.findOne(
      { outcome: 'pending', _id: { $lt: due }, intent: { $exists: true } },
      oldest,
    ),
    approvals.findOne({ status: { $in: ['pending', 'approved'] } }, oldest),
    approvals.findOne(
      { _id: { $lt: due }, settledAt: { $gt: new Date(Date.now() - collectMs) } },
      oldest,
    ),
  ]);
  return [inFlight?._id, open?.record._id, justSettled?.record._id]
    .map((id) => momentOf(id ?? due))
    .reduce((a, b) => (a < b ? a : b), due);
}

/** @returns whether the stored horizon now covers `before` */
async function moveHorizon(retained: Retained, before: Moment, days: number): Promise<boolean> {
  const stored = await readHorizon(retained);
  // A forged one is evidence, and stays until somebody has seen it.
  if (stored.isForged) return false;
  if (stored.before >= before) return true;
  const { horizon } = auditCollections(retained.database);
  const moved = sign(retained.vault, 'horizon', { _id: 'horizon' as const, before, days });
  try {
    await horizon.replaceOne({ _id: 'horizon', mac: stored.mac ?? '' }, moved, { upsert: true });
    return true;
  } catch (error) {
    if (isDuplicateKey(error)) return false;
    throw error;
  }
}
