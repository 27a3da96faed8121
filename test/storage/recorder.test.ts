import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Recorder } from '../../core/records/recorder.ts';
import { Vault } from '../../core/vault/vault.ts';

/** Stands in for a MongoDB that is back, and cannot write a long outage's records in one time-out. */
function slowDatabase(stored, mostInOneWrite) {
  const command = async ({ updates, documents = updates.map(({ u }) => u) }) => {
    if (documents.length > mostInOneWrite) throw new Error('MongoDB did not answer in time');
    for (const { _id } of documents) stored.add(_id);
    return { n: documents.length };
  };
  return {
    readyState: 1,
    model: () => {},
    getClient: () => ({
      db: () => ({ command, collection: () => ({ insertOne: async () => {} }) }),
    }),
  };
}

test.each([
  [1, 2_000],
  [2_001, 2_000],
  [20_000, 2_000],
  [300, 100],
  [12, 10],
])(
  'calls resume after an outage that left %i records, if MongoDB takes %i in time',
  async (count, mostInOneWrite) => {
    const stored = new Set();
    const recorder = new Recorder(
      slowDatabase(stored, mostInOneWrite),
      new Vault(Buffer.alloc(32)),
      pino({ enabled: false }),
    );
    for (let id = 0; id < count; id++) recorder.keep({ _id: String(id), outcome: 'rejected' });
    expect(recorder.isWritable).toBe(false);

    await expect.poll(() => recorder.isWritable, { timeout: 10_000 }).toBe(true);
    await recorder.flushed();
    expect(stored.size).toBe(count);
  },
);

test('a burst of any size is written in commands that MongoDB takes', async () => {
  const stored = new Set();
  const database = slowDatabase(stored, 2_000);
  const recorder = new Recorder(database, new Vault(Buffer.alloc(32)), pino({ enabled: false }));
  const burst = Array.from({ length: 4_500 }, (_, id) => ({ _id: String(id), outcome: 'failed' }));
  await Promise.all(burst.map((record) => recorder.write(record, 'added')));
  expect(stored.size).toBe(burst.length);
});
