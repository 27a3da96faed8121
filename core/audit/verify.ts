import { readHorizon } from '../records/retention.ts';
import type { Foundation } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { Chain } from './chain.ts';
import { type Finding, Findings, timeOf } from './findings.ts';
import { auditCollections, dateOf, type Moment, type Tip, type Verification } from './model.ts';
import { isSigned, sign } from './signatures.ts';
import { type Examination, missingTails, reportGaps, Tips, walkChains } from './verify-links.ts';
import { walkRecords } from './verify-records.ts';

export const HEAD_FORM = /^[\da-f]{24}\.[\w-]{22}$/;

export type Audited = Pick<Foundation, 'database' | 'vault' | 'log'>;

export interface Report {
  records: number;
  chains: number;
  /** Set once retention has removed anything. */
  retention?: { before: Date; days: number };
  /** Names this verification, and through it how far every chain had gone. */
  head: string;
  /** Whether all that the given head covered is past retention, so that it proves nothing. */
  isGivenHeadOutlived: boolean;
  findingCount: number;
  /** The first thousand. */
  findings: Finding[];
}

/** Checks every record and chain, and stores that it did. It may run beside any other work. */
export async function verifyRecords(audited: Audited, head?: string): Promise<Report> {
  const { database, vault, log } = audited;
  const findings = new Findings();
  const examination = { ...auditCollections(database), vault, findings };
  const ownChain = new Chain(database, vault, log);

  const remembered = await lastTips(examination);
  const pinned = head === undefined ? [] : await tipsOfHead(examination, head);
  const { before: horizonAtStart } = await readHorizon(audited);
  const { tips, gaps } = await walkChains(examination);
  const { count, absent, witnessed } = await walkRecords(
    examination,
    tips,
    horizonAtStart,
    ownChain,
  );
  const claims = [...remembered, ...(pinned ?? []), ...witnessed.values()];
  const tails = await missingTails(examination, tips, claims);

  // Retention moves the horizon before it removes, so this one explains all that it has removed.
  const { before, days, isForged } = await readHorizon(audited);
  const isGivenHeadOutlived = head !== undefined && head < before;
  if (isForged)
    findings.add('horizon_forged', 'retention', 'The mark of retention was not set by Sluice.');
  if (head !== undefined && !pinned && !isGivenHeadOutlived) {
    findings.add(
      'head_unknown',
      head,
      `The verification of ${timeOf(head)} is not in this database: it was removed, the database was put back to an earlier time, or the head is mistyped or another database's.`,
    );
  }
  reportGaps(findings, 'links_removed', gaps, before);
  reportGaps(findings, 'tail_removed', tails, before);
  for (const id of [...absent].filter((each) => each >= before).toSorted())
    findings.ofRecord('removed', id, 'was removed');

  // What was claimed and not found is carried on, so that a second run does not come out clean.
  const known = furthest([...tips.values(), ...claims, ownChain.tip], before);
  const verification = sign(vault, 'verification', {
    _id: newId(),
    records: count,
    findings: findings.count,
    tips: known,
  });
  await examination.verifications.insertOne(verification);
  return {
    records: count,
    chains: tips.size,
    retention: days === undefined ? undefined : { before: dateOf(before), days },
    head: `${verification._id}.${verification.mac}`,
    isGivenHeadOutlived,
    findingCount: findings.count,
    findings: findings.listed,
  };
}

export async function lastVerification({
  database,
  vault,
}: Audited): Promise<Verification | undefined> {
  const last = await auditCollections(database).verifications.findOne({}, { sort: { _id: -1 } });
  return last && isSigned(vault, 'verification', last) ? last : undefined;
}

async function lastTips({ verifications, vault, findings }: Examination): Promise<Tip[]> {
  for await (const each of verifications.find().sort({ _id: -1 }).batchSize(1)) {
    if (isSigned(vault, 'verification', each)) return each.tips;
    const id = String(each._id);
    findings.add('verification_forged', id, `Verification ${id} is not as Sluice wrote it.`);
  }
  return [];
}

async function tipsOfHead(
  { verifications, vault }: Examination,
  head: string,
): Promise<Tip[] | undefined> {
  const [_id, mac] = head.split('.');
  const stored = await verifications.findOne({ _id, mac });
  return stored && isSigned(vault, 'verification', stored) ? stored.tips : undefined;
}

function furthest(all: Tip[], horizon: Moment): Tip[] {
  const tips = new Tips();
  for (const tip of all) tips.raise(tip);
  return [...tips.values()].filter(({ upTo }) => upTo >= horizon);
}
