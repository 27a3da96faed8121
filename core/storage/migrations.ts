import { setTimeout as sleep } from 'node:timers/promises';
import { StartupError } from '../problem.ts';
import { type Database, isDuplicateKey } from './database.ts';

export interface Migration {
  name: string;
  /** May be cut short and run again, so it must be safe to repeat. */
  up(database: Database): Promise<unknown>;
}

/** The format version is the length of this list. Add to its end; never edit a released entry. */
export const MIGRATIONS: Migration[] = [
  {
    name: '001-first-revision',
    up: (database) =>
      database
        .collection<{ _id: string }>('organization')
        .updateOne({ _id: 'revision' }, { $setOnInsert: { revision: 0 } }, { upsert: true }),
  },
];

const LEASE_MS = 15_000;

export async function migrate(database: Database, migrations = MIGRATIONS): Promise<void> {
  const collection = database.collection('migrations');
  const applied: unknown[] = await collection.distinct('migrationName');
  if (applied.some((name) => !migrations.some((known) => known.name === name))) {
    throw new StartupError(
      `The database is in format ${applied.length} and this release reads up to format ${migrations.length}: run a newer Sluice.`,
    );
  }
  if (applied.length === migrations.length) return;

  const { MongoDBStorage, Umzug } = await import('umzug');
  const runner = new Umzug({
    migrations: migrations.map((migration) => ({
      name: migration.name,
      up: () => migration.up(database),
    })),
    storage: new MongoDBStorage({ collection }),
    logger: undefined,
  });
  await underLease(database, () => runner.up());
}

/** Replicas that start together take turns, and one that dies loses its turn. */
async function underLease(database: Database, work: () => Promise<unknown>): Promise<void> {
  const leases = database.collection<{ _id: string; until: Date }>('leases');
  const lease = { _id: 'migration' };
  const extend = () => ({ $set: { until: new Date(Date.now() + LEASE_MS) } });
  for (;;) {
    try {
      await leases.updateOne({ ...lease, until: { $lt: new Date() } }, extend(), { upsert: true });
      break;
    } catch (error) {
      if (!isDuplicateKey(error)) throw error;
      await sleep(250);
    }
  }
  const renewal = setInterval(
    () => void leases.updateOne(lease, extend()).catch(() => {}),
    LEASE_MS / 3,
  );
  try {
    await work();
  } finally {
    clearInterval(renewal);
    await leases.deleteOne(lease);
  }
}
