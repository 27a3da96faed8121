import { pino } from 'pino';
import { expect, test } from 'vitest';
import { Recorder } from '../../core/records/recorder.ts';
import { Vault } from '../../core/vault/vault.ts';

/** Stands in for a MongoDB that is back, and cannot write a long outage's records in one time-out. */
function slowDatabase(stored, mostInOneWrite) {
  const bulkWrite = async (operations) => {
    if (operations.length > mostInOneWrite) throw new Error('MongoDB did not answer in time');
    for (const { replaceOne } of operations) stored.add(replaceOne.replacement._id);
  };
  return {
    readyState: 1,
    model: () => {},
    getClient: () => ({
      db: () => ({ collection: () => ({ bulkWrite, insertOne: async () => {} }) }),
    }),
  };
}

test.each([1, 2_001, 20_000])(
  'calls resume after an outage that left %i records',
  async (count) => {
    const stored = new Set();
    const recorder = new Recorder(
      slowDatabase(stored, 2_000),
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
