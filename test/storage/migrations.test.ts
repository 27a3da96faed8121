import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { StartupError } from '../../core/problem.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { migrate } from '../../core/storage/migrations.ts';

async function connect(name = randomUUID()) {
  const uri = process.env.SLUICE_TEST_MONGODB_URI.replace('/sluice?', `/${name}?`);
  const database = await openDatabase(uri, pino({ enabled: false }));
  onTestFinished(() => database.close());
  return database;
}

/** Migrations that note in `ran` when they have run. */
const noting = (ran, ...names) =>
  names.map((name) => ({ name, up: () => sleep(20).then(() => ran.push(name)) }));

test('migrations run in order, once, and a later release runs only its own', async () => {
  const database = await connect();
  const ran = [];
  await migrate(database, noting(ran, '001', '002'));
  await migrate(database, noting(ran, '001', '002'));
  await migrate(database, noting(ran, '001', '002', '003'));
  expect(ran).toEqual(['001', '002', '003']);
});

test('a run that fails resumes at the migration that failed', async () => {
  const database = await connect();
  const ran = [];
  const migrations = noting(ran, '001', '002', '003');
  const failing = { name: '002', up: () => Promise.reject(new Error('The disk is full')) };
  await expect(migrate(database, migrations.with(1, failing))).rejects.toThrow('The disk is full');
  expect(ran).toEqual(['001']);
  await migrate(database, migrations);
  expect(ran).toEqual(['001', '002', '003']);
});

test('replicas that start together run each migration once, and all wait for it', async () => {
  const name = randomUUID();
  const replicas = await Promise.all([1, 2, 3].map(() => connect(name)));
  const ran = [];
  const seen = await Promise.all(
    replicas.map((database) => migrate(database, noting(ran, '001', '002')).then(() => ran.join())),
  );
  expect(seen).toEqual(Array(3).fill('001,002'));
});

test('the turn of a replica that died passes on', async () => {
  const database = await connect();
  const lease = { _id: 'migration', until: new Date(Date.now() + 300) };
  await database.collection('leases').insertOne(lease);
  const ran = [];
  await migrate(database, noting(ran, '001'));
  expect(ran).toEqual(['001']);
});

test('a database from a newer release is refused', async () => {
  const database = await connect();
  await migrate(database, noting([], '001', '002'));
  await expect(migrate(database, noting([], '001'))).rejects.toEqual(
    new StartupError(
      'The database is in format 2 and this release reads up to format 1: run a newer Sluice.',
    ),
  );
});
