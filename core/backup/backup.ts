import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { type ClientSession, mongo } from 'mongoose';
import { StartupError } from '../problem.ts';
import type { Foundation } from '../services.ts';
import type { Database } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import { MIGRATIONS } from '../storage/migrations.ts';
import { KEYRING_COLLECTION, KEYRING_ID, keyringOf, openRing } from '../vault/keyring.ts';
import { encodeArchive, type Frame } from './archive.ts';
import { collectionNames } from './collections.ts';

const FRAME_BYTES = 1024 * 1024;
const SNAPSHOT_TOO_OLD = 239;

const LEFT_OUT = [
  // It goes in the header.
  KEYRING_COLLECTION,
  // Of processes, and of a place in MongoDB's log, that a restore does not bring back.
  'processes',
  'leases',
  'relay',
  'sandboxes',
  'upstream_sessions',
  'record_streams',
  // Counted again from the records.
  'rollups',
  'rollup_progress',
  // A console session that was ended since must stay so.
  'sessions',
];

export interface Backup {
  takenAt: string;
  documents: number;
}

/** Streams the whole database as of one instant, while it goes on changing. */
export async function writeBackup(
  { database, keyring }: Pick<Foundation, 'database' | 'keyring'>,
  destination: Writable,
): Promise<Backup> {
  await using session = database.getClient().startSession({ snapshot: true });
  const backup = { takenAt: new Date().toISOString(), documents: 0 };
  // The first read fixes the instant.
  const stored = await keyringOf(database).findOne({ _id: KEYRING_ID }, { session });
  const ring = openRing(stored, keyring.secretKeys());
  const header = {
    id: newId(),
    takenAt: backup.takenAt,
    migrations: MIGRATIONS.map(({ name }) => name),
    ring: stored?.ring ?? '',
  };
  try {
    await pipeline(encodeArchive(header, ring, framesOf(database, session, backup)), destination);
  } catch (error) {
    if (!(error instanceof mongo.MongoServerError && error.code === SNAPSHOT_TOO_OLD)) throw error;
    throw new StartupError(
      "The backup took longer than MongoDB keeps an instant readable: raise the server's minSnapshotHistoryWindowInSeconds, and run it again.",
    );
  }
  return backup;
}

async function* framesOf(
  database: Database,
  session: ClientSession,
  backup: Backup,
): AsyncGenerator<Frame> {
  for (const collection of await collectionNames(database)) {
    if (LEFT_OUT.includes(collection)) continue;
    const cursor = database.collection(collection).find<Buffer>({}, { session, raw: true });
    let held: Buffer[] = [];
    let bytes = 0;
    for await (const document of cursor) {
      backup.documents++;
      held.push(document);
      bytes += document.length;
      if (bytes < FRAME_BYTES) continue;
      yield { collection, documents: Buffer.concat(held) };
      [held, bytes] = [[], 0];
    }
    if (bytes > 0) yield { collection, documents: Buffer.concat(held) };
  }
}
