import * as fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { endOfTurn } from '../../core/turn.ts';
import { aRecord, chained, openLedger } from './ledger.ts';

const ledger = await openLedger();
afterAll(() => ledger.database.close());

const anyCall = fc.record({
  // What MongoDB holds of the call when its last record arrives.
  before: fc.constantFrom('nothing', 'intent', 'intent', 'intent', 'lost intent', 'later version'),
  reason: fc.option(fc.constantFrom('$outcome', '$$ROOT', '{"$gt": 0}', 'é\u2028', ''), {
    nil: undefined,
  }),
  durationMs: fc.constantFrom(0, 1.5, 2 ** 31),
  tokens: fc.option(fc.constant({ input: 1, output: 2 }), { nil: undefined }),
});

test('a batch of any mix stores each record whole, and undoes no later version', async () => {
  const asUsual = anyCall.filter(({ before }) => before === 'nothing' || before === 'intent');
  const batches = fc.oneof(
    ...[anyCall, asUsual].map((call) =>
      fc.array(call, { minLength: 1, maxLength: 30, size: 'max' }),
    ),
  );
  const storesWhole = fc.asyncProperty(batches, async (calls) => {
    await ledger.empty();
    const recorder = ledger.recorder();
    const records = calls.map(({ before: _, ...fields }) => aRecord(fields));
    const after = (state) => records.filter((_, index) => calls[index].before === state);
    const intent = { process: 'one', dueAt: new Date() };
    const asIntent = ({ _id }) => aRecord({ _id, outcome: 'pending', intent });
    await chained(recorder, after('intent').map(asIntent));
    for (const record of after('later version')) recorder.keep({ ...record, outcome: 'unknown' });
    await recorder.flushed();

    const [{ status }] = await Promise.allSettled(
      records.map((record, index) =>
        recorder.write(record, calls[index].before === 'nothing' ? 'added' : 'replaced'),
      ),
    );
    await recorder.flushed();
    expect(status).toBe(after('later version').length > 0 ? 'rejected' : 'fulfilled');

    const projection = { seal: 0, version: 0 };
    expect(await ledger.records.find({}, { projection, sort: { _id: 1 } }).toArray()).toEqual(
      records.map((record) =>
        after('later version').includes(record) ? { ...record, outcome: 'unknown' } : record,
      ),
    );
    expect(await ledger.findings()).toEqual([]);
  });
  await fc.assert(storesWhole, { numRuns: 20 });
});

test.each([1, 20])('a refused record fails its batch of %i replacements', async (count) => {
  await ledger.empty();
  const recorder = ledger.recorder();
  const intents = Array.from({ length: count }, () => aRecord({ outcome: 'pending' }));
  const [twice] = await chained(recorder, [aRecord(), ...intents]);
  const writes = await Promise.allSettled([
    recorder.write(twice, 'added'),
    ...intents.map(({ _id }) => recorder.write(aRecord({ _id }), 'replaced')),
  ]);
  expect(writes.map(({ reason }) => reason?.code)).toEqual(writes.map(() => 11000));
});

test('a process that is never at rest still writes its records', async () => {
  await ledger.empty();
  const written = Promise.withResolvers();
  const busy = (async () => {
    while (!(await Promise.race([written.promise, endOfTurn()])));
  })();
  await chained(ledger.recorder(), [aRecord()]);
  written.resolve(true);
  await busy;
  expect(await ledger.records.countDocuments()).toBe(1);
});
