import { mongo } from 'mongoose';
import type { Logger } from 'pino';
import type { Approval } from '../approvals/model.ts';
import { GONE_AFTER_MS, type RunningProcess } from '../organization/presence.ts';
import { StartupError } from '../problem.ts';
import { Recorder } from '../records/recorder.ts';
import { type Database, inTransaction } from '../storage/database.ts';
import { migrate, MIGRATIONS } from '../storage/migrations.ts';
import { KEYRING_COLLECTION, KEYRING_ID, keyringOf } from '../vault/keyring.ts';
import { type SecretKeys, vaultOf, wrapRing } from '../vault/ring.ts';
import { type Archive, documentsIn } from './archive.ts';
import { collectionNames } from './collections.ts';

/** Every value keeps its BSON type. */
const AS_STORED = { promoteValues: false, bsonRegExp: true };

export interface Target {
  database: Database;
  secretKeys: SecretKeys;
  log: Logger;
  approvalExpiryMs: number;
  mayReplace: boolean;
}

export interface Restored {
  documents: number;
  reopenedApprovals: number;
}

/** Starts no workflow and calls no server. Until it has finished, Sluice refuses to start. */
export async function restoreBackup(archive: Archive, target: Target): Promise<Restored> {
  const { database, secretKeys, log } = target;
  if (archive.header.migrations.some((name) => !MIGRATIONS.some((known) => known.name === name)))
    throw new StartupError('The backup is from a newer release: restore it with that.');
  await refuseIfInUse(target);

  const keyring = keyringOf(database);
  await keyring.replaceOne({ _id: KEYRING_ID }, {}, { upsert: true });
  for (const name of await collectionNames(database))
    if (name !== KEYRING_COLLECTION) await database.dropCollection(name);

  let documents = 0;
  for await (const frame of archive.frames()) {
    const parsed = [...documentsIn(frame)].map((bytes) => mongo.BSON.deserialize(bytes, AS_STORED));
    await database.collection(frame.collection).insertMany(parsed);
    documents += parsed.length;
  }
  await migrate(database);
  const recorder = new Recorder(database, vaultOf(archive.ring), log);
  const reopenedApprovals = await reopenApprovals(target, recorder);
  // A new Temporal has no workflow that renews them.
  await database.collection('oauth_grants').updateMany({}, { $set: { workflowOwed: true } });

  await keyring.replaceOne({ _id: KEYRING_ID }, { ring: wrapRing(archive.ring, secretKeys) });
  return { documents, reopenedApprovals };
}

async function refuseIfInUse({ database, mayReplace }: Target): Promise<void> {
  const running = await database
    .collection<RunningProcess>('processes')
    .findOne({ seenAt: { $gt: new Date(Date.now() - GONE_AFTER_MS) } });
  if (running) {
    throw new StartupError(
      `Sluice is running on ${running.host}: stop every process first. One that was killed counts for ${GONE_AFTER_MS / 1000} s more.`,
    );
  }
  const keyring = await keyringOf(database).findOne({ _id: KEYRING_ID });
  const wasCutShort = keyring && !keyring.ring;
  if (mayReplace || wasCutShort) return;
  for (const name of await collectionNames(database)) {
    if (await database.collection(name).findOne())
      throw new StartupError('The database holds data: add --replace to discard it.');
  }
}

/** Any of these may have been decided and run after the backup, so only a new decision counts. */
async function reopenApprovals(
  { database, approvalExpiryMs }: Target,
  recorder: Recorder,
): Promise<number> {
  const approvals = database.collection<Approval>('approvals');
  for await (const { _id, record } of approvals.find({
    status: 'approved',
    claim: { $exists: true },
  })) {
    const unclaimed = { ...record, costMicros: undefined };
    await inTransaction(database, async (session) => {
      await approvals.updateOne({ _id }, { $set: { record: unclaimed } }, { session });
      await recorder.writeIn(session, { ...unclaimed, errorCode: 'approval_pending' });
    });
  }
  await recorder.flushed();

  const { matchedCount } = await approvals.updateMany(
    { status: { $in: ['pending', 'approved'] } },
    {
      $set: {
        status: 'pending',
        consents: [],
        restoredAt: new Date(),
        expiresAt: new Date(Date.now() + approvalExpiryMs),
        // Temporal may have no workflow for it, or one that has ended.
        workflowOwed: true,
      },
      $unset: { decision: true, claim: true, waitingUntil: true, questions: true },
    },
  );
  return matchedCount;
}
