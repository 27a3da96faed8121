import { mongo } from 'mongoose';
import type { Chain } from './chain.ts';
import type { Link, Moment, SealedRecord } from './model.ts';
import { entryOf, idIn, versionIn, witnessOf } from './seal.ts';
import { isSigned } from './signatures.ts';
import { type Examination, Tips } from './verify-links.ts';

const ADOPTED_AT_ONCE = 5_000;

interface Unlinked {
  entry: string;
  after: string;
}

export interface RecordsWalked {
  count: number;
  /** Records that should be there and are not, unless retention has removed them meanwhile. */
  absent: Set<string>;
  /** The links that the records say exist. */
  witnessed: Tips;
}

/**
 * Reads records and links side by side in the order of ids, so memory does not grow with their
 * number. Only links that were found before it began count, since a record can only move forward.
 */
export async function walkRecords(
  examination: Examination,
  found: Tips,
  horizon: Moment,
  chain: Chain,
): Promise<RecordsWalked> {
  const { records, links, vault, findings } = examination;
  const walked: RecordsWalked = { count: 0, absent: new Set(), witnessed: new Tips() };
  const listed = new Map<string, string[]>();
  const unlinked: Unlinked[] = [];

  await using byLowest = links.find().sort({ lowest: 1 });
  let link = await byLowest.next();
  const takeIn = (next: Link) => {
    if (!isSigned(vault, 'link', next) || next.number > found.numberOf(next.chain)) return;
    for (const entry of next.entries.split(' ')) {
      const id = idIn(entry);
      if (id >= horizon) listed.set(id, [...(listed.get(id) ?? []), entry]);
    }
  };

  for await (const bytes of records.find<Buffer>({}, { raw: true }).sort({ _id: 1 })) {
    walked.count++;
    const record = mongo.BSON.deserialize(bytes, { bsonRegExp: true }) as SealedRecord;
    const { _id } = record;
    if (typeof _id !== 'string') {
      findings.ofRecord('inserted', JSON.stringify(_id), 'was not written by Sluice');
      continue;
    }
    // A link of any other shape is forged, and must not hold up those behind it.
    while (link && !(typeof link.lowest === 'string' && link.lowest > _id)) {
      takeIn(link);
      link = await byLowest.next();
    }
    const entries = listed.get(_id) ?? [];
    listed.delete(_id);

    const witness = isAllIn(record, bytes) && witnessOf(vault, record);
    if (!witness) {
      if (entries.length > 0) findings.ofRecord('changed', _id, 'was changed');
      else findings.ofRecord('inserted', _id, 'was inserted, or changed before it was chained');
      continue;
    }
    walked.witnessed.raise(witness.tip);
    const entry = entryOf(record);
    if (wentBack(entry, entries))
      findings.ofRecord('rolled_back', _id, 'was replaced by an older version of itself');
    if (!entries.includes(entry) && _id >= horizon) unlinked.push({ entry, after: witness.after });
    if (unlinked.length === ADOPTED_AT_ONCE)
      await adopt(examination, chain, unlinked.splice(0), walked.absent);
  }
  for (; link; link = await byLowest.next()) takeIn(link);
  await adopt(examination, chain, unlinked, walked.absent);
  for (const id of listed.keys()) walked.absent.add(id);
  return walked;
}

/** Of a field that is stored twice, MongoDB's filters see the first and the driver the last. */
function isAllIn(record: SealedRecord, bytes: Buffer): boolean {
  return mongo.BSON.calculateObjectSize(record) === bytes.length;
}

/** Two versions of one number mean that an older one was put back, and Sluice went on from there. */
function wentBack(stored: string, listed: string[]): boolean {
  if (listed.every((entry) => entry === stored)) return false;
  const versions = [...new Set([stored, ...listed])].map(versionIn);
  return Math.max(...versions) > versionIn(stored) || new Set(versions).size < versions.length;
}

/** Chains what a crash left unlinked, or is too new for a link, so that the head covers it too. */
async function adopt(
  { records }: Examination,
  chain: Chain,
  unlinked: Unlinked[],
  absent: Set<string>,
): Promise<void> {
  if (unlinked.length === 0) return;
  const named = new Set(unlinked.map(({ after }) => after).filter(Boolean));
  const present = await records.distinct('_id', { _id: { $in: [...named] } });
  const removed = [...named.difference(new Set(present))];
  for (const id of removed) absent.add(id);
  // The removed ones too, or the next verification would not know of them.
  await chain.adopt([
    ...unlinked.map(({ entry }) => entry),
    ...removed.map((_id) => entryOf({ _id })),
  ]);
}
