import * as fc from 'fast-check';
import { mongo } from 'mongoose';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { sign } from '../../core/audit/signatures.ts';
import { settleOverdue } from '../../core/records/overdue.ts';
import { applyRetention } from '../../core/records/retention.ts';
import { inTransaction } from '../../core/storage/database.ts';
import { idFloor } from '../../core/storage/ids.ts';
import { Vault } from '../../core/vault/vault.ts';
import { aRecord, chained, DAY_MS, openLedger } from './ledger.ts';

const ledger = await openLedger();
const { database, records, links, horizon, verifications, findings, verify } = ledger;
afterAll(async () => {
  await ledger.empty();
  await database.close();
});
beforeEach(() => ledger.empty());

const several = (count, fields) => Array.from({ length: count }, () => aRecord(fields));
const idsOf = (some) => some.map(({ _id }) => _id);
const kindsOf = (found) => found.map(([kind]) => kind);
const intent = { process: 'gone', dueAt: new Date(0) };
const writeIn = (recorder, record) =>
  inTransaction(database, (session) => recorder.writeIn(session, record));
const settle = (recorder) =>
  settleOverdue({ database, recorder, presence: { alive: async () => [] } });
const retain = (retentionDays) =>
  applyRetention(ledger, { retentionDays, approvalCollectMs: 60_000 });

/** Two processes, taking turns, with three links each. */
async function history() {
  const processes = [ledger.recorder(), ledger.recorder()];
  const batches = [];
  for (let turn = 0; turn < 6; turn++) batches.push(await chained(processes[turn % 2], several(3)));
  return batches;
}

const linkOf = (batch) => links.findOne({ lowest: batch[0]._id });

async function eraseWithLink(batch) {
  await links.deleteOne({ lowest: batch[0]._id });
  await records.deleteMany({ _id: { $in: idsOf(batch) } });
}

describe('a record', () => {
  test('is named when it is changed in any way, and by every later verification', async () => {
    const all = (await history()).flat();
    const changes = [
      { $set: { outcome: 'rejected' } },
      { $set: { costMicros: 0 } },
      { $unset: { agent: true } },
      { $set: { at: all[3].at.toISOString() } },
      { $set: { version: 9 } },
      { $unset: { seal: true } },
      { $set: { seal: (await records.findOne({ _id: all[0]._id })).seal } },
      { $set: { seal: '99.a.b.c.d.e' } },
      { $set: { team: new mongo.BSONRegExp('(?i)a++') } },
    ];
    for (const [at, change] of changes.entries())
      await records.updateOne({ _id: all[at]._id }, change);
    const expected = all.slice(0, changes.length).map(({ _id }) => ['changed', _id]);
    expect(await findings()).toEqual(expected);
    expect(await findings()).toEqual(expected);
  });

  test('is named when a field is stored twice, which would hide it from a filter', async () => {
    const all = (await history()).flat();
    const fields = ['agent', 'team', 'resource', 'outcome'];
    for (const [at, field] of fields.entries()) {
      const { _id } = all[at];
      const twice = Object.entries(await records.findOne({ _id })).flatMap((entry) =>
        entry[0] === field ? [[field, 'another'], entry] : [entry],
      );
      const forged = Object.assign(new Map(), { entries: () => twice.values() });
      await database.db.command({ update: 'requests', updates: [{ q: { _id }, u: forged }] });
      expect(await records.countDocuments({ _id, [field]: all[at][field] })).toBe(0);
    }
    expect(await findings()).toEqual(fields.map((_, at) => ['changed', all[at]._id]));
  });

  test('is named when it is removed, whichever and however many', async () => {
    const all = (await history()).flat();
    const stored = await records.find().toArray();
    await fc.assert(
      fc.asyncProperty(fc.subarray(idsOf(all), { minLength: 1 }), async (ids) => {
        await records.deleteMany({ _id: { $in: ids } });
        expect(await findings()).toEqual(ids.map((id) => ['removed', id]));
        await records.insertMany(stored.filter(({ _id }) => ids.includes(_id)));
      }),
      { numRuns: 8 },
    );
    expect(await verify()).toMatchObject({ records: 18, chains: 2, findingCount: 0 });
  });

  test('is named when it is inserted, as a copy or under an id of any kind', async () => {
    const [[first]] = await history();
    const copy = await records.findOne({ _id: first._id });
    const [bare, { _id }] = several(2);
    const odd = new mongo.ObjectId();
    await records.insertMany([bare, { ...copy, _id }, { ...copy, _id: odd }]);
    expect(await findings()).toEqual([
      ['inserted', bare._id],
      ['inserted', _id],
      ['inserted', JSON.stringify(odd)],
    ]);
  });

  test('is named when an older version is put back, even if Sluice then goes on from it', async () => {
    const [api, worker] = [ledger.recorder(), ledger.recorder()];
    const action = aRecord({ outcome: 'pending' });
    const approved = aRecord({ outcome: 'pending', approvalId: 'approval' });
    await chained(api, [{ ...action, intent }]);
    await writeIn(api, approved);
    await writeIn(worker, { ...approved, intent });
    const older = await records.find().toArray();
    await chained(api, [{ ...action, outcome: 'succeeded' }], 'replaced');
    await writeIn(worker, { ...approved, outcome: 'succeeded' });
    await worker.flushed();
    expect(await findings()).toEqual([]);

    for (const record of older) await records.replaceOne({ _id: record._id }, record);
    const expected = older.map(({ _id }) => ['rolled_back', _id]);
    expect(await findings()).toEqual(expected);
    expect(await settle(worker)).toBe(1);
    await writeIn(worker, { ...approved, outcome: 'rejected', errorCode: 'approval_expired' });
    expect(await findings()).toEqual(expected);
  });

  test('is not sealed anew on the word of the database', async () => {
    const recorder = ledger.recorder();
    const [done, inFlight] = await chained(recorder, [
      aRecord(),
      aRecord({ outcome: 'pending', intent }),
    ]);
    const asked = aRecord({ outcome: 'pending', approvalId: 'approval' });
    await writeIn(recorder, asked);
    await recorder.flushed();
    const invented = aRecord({ outcome: 'rejected' });

    await records.updateOne({ _id: inFlight._id }, { $set: { agent: 'another' } });
    await settle(recorder);
    // What a forged or edited approval would make Sluice write when it expires.
    await writeIn(recorder, { ...done, outcome: 'rejected' });
    await writeIn(recorder, { ...asked, agent: 'another', outcome: 'rejected' });
    await writeIn(recorder, invented);
    expect(await findings()).toEqual([
      ...[done, inFlight, asked].map(({ _id }) => ['changed', _id]),
      ['inserted', invented._id],
    ]);
  });

  test('is missed even if its process died before the link', async () => {
    const [recorder, all] = [ledger.recorder(), several(4)];
    for (const record of all) await recorder.write(record, 'added');
    await recorder.flushed();
    await links.deleteMany();
    await records.deleteOne({ _id: all[1]._id });
    expect(await findings()).toContainEqual(['removed', all[1]._id]);
    expect(await findings()).toContainEqual(['removed', all[1]._id]);
  });
});

describe('a chain', () => {
  test('shows a link that was edited to hide a removal', async () => {
    const [, , batch] = await history();
    const { _id, entries } = await linkOf(batch);
    await records.deleteOne({ _id: batch[0]._id });
    await links.updateOne({ _id }, { $set: { entries: entries.split(' ').slice(1).join(' ') } });
    expect(await findings()).toContainEqual(['link_forged', _id]);
  });

  test.each([0, 2])('shows that batch %i went with its link', async (turn) => {
    const batch = (await history())[turn];
    const { _id } = await linkOf(batch);
    await eraseWithLink(batch);
    expect(await findings()).toEqual([['links_removed', _id]]);
  });

  test('shows that its links are gone for as long as a later record is left', async () => {
    const [first] = await history();
    await links.deleteMany();
    await records.deleteMany({ _id: { $in: idsOf(first) } });
    expect(kindsOf(await findings())).toEqual(expect.arrayContaining(['tail_removed']));
  });

  test.each([
    ['its tail', [4]],
    ['all of it', [0, 2, 4]],
  ])('shows that %s was cut off, given a head', async (_, turns) => {
    const batches = await history();
    const { head } = await verify();
    const { _id } = await linkOf(batches[turns[0]]);
    for (const turn of turns) await eraseWithLink(batches[turn]);
    expect(await findings(head)).toEqual([['tail_removed', _id]]);
    expect(await findings()).toEqual([['tail_removed', _id]]);

    await verifications.deleteMany();
    expect(await findings()).toEqual([]);
    expect(await findings(head)).toEqual([['head_unknown', head]]);
  });

  test('keeps a head good while it grows, but not once its verification is edited', async () => {
    const recorder = ledger.recorder();
    await chained(recorder, several(2));
    const { head } = await verify();
    await chained(recorder, several(2));
    expect(await findings(head)).toEqual([]);
    await verifications.updateMany({}, { $set: { tips: [] } });
    expect(kindsOf(await findings(head))).toContain('head_unknown');
  });
});

describe('no alarm is raised by', () => {
  test('any text or number in a record', async () => {
    const unit = fc.integer({ min: 0, max: 0xffff }).map((code) => String.fromCharCode(code));
    const fields = fc.record({
      resource: fc.string({ unit }),
      reason: fc.constantFrom('\ud800', '\0', undefined),
      durationMs: fc.double(),
      costMicros: fc.maxSafeInteger(),
    });
    await chained(ledger.recorder(), (await fc.sample(fields, { numRuns: 300 })).map(aRecord));
    expect(await verify()).toMatchObject({ records: 300, findingCount: 0 });
  });

  test('a transaction that is aborted, fails or is run again', async () => {
    const recorder = ledger.recorder();
    const add = (then) =>
      inTransaction(database, async (session) => {
        await recorder.addIn(session, several(1));
        await then(session);
      });
    await add((session) => session.abortTransaction());
    await expect(add(() => Promise.reject(new Error('no room')))).rejects.toThrow('no room');
    const conflicts = [new mongo.MongoServerError({ errorLabels: ['TransientTransactionError'] })];
    await add(() => conflicts.length > 0 && Promise.reject(conflicts.pop()));
    await recorder.flushed();
    expect((await links.findOne()).entries.split(' ')).toHaveLength(1);
    expect(await verify()).toMatchObject({ records: 1, findingCount: 0 });
  });

  test('a batch that fails halfway, or one that arrives after it was given up on', async () => {
    const recorder = ledger.recorder();
    const [twice] = await chained(recorder, several(1));
    const batch = [aRecord(), twice, aRecord()];
    await expect(chained(recorder, batch)).rejects.toThrow('duplicate key');
    expect(await findings()).toEqual([]);
    for (const record of batch) recorder.keep({ ...record, outcome: 'failed' });
    await recorder.flushed();
    await expect(chained(recorder, [twice], 'replaced')).rejects.toThrow('duplicate key');
    expect(await records.distinct('outcome')).toEqual(['failed']);
    expect(await verify()).toMatchObject({ records: 3, findingCount: 0 });
  });

  test('an outcome that is reported after the call was given up for dead', async () => {
    const [api, worker] = [ledger.recorder(), ledger.recorder()];
    const action = aRecord({ outcome: 'pending' });
    await chained(api, [{ ...action, intent }]);
    await settle(worker);
    expect(await findings()).toEqual([]);
    await chained(api, [{ ...action, outcome: 'succeeded' }], 'replaced');
    await worker.flushed();
    expect(await findings()).toEqual([]);
  });

  test('writers and retention at work beside it', async () => {
    const running = new AbortController();
    const write = async (recorder) => {
      while (!running.signal.aborted) {
        const actions = several(20, { outcome: 'pending' });
        await chained(recorder, actions);
        await chained(
          recorder,
          actions.map((each) => ({ ...each, outcome: 'failed' })),
          'replaced',
        );
      }
    };
    const remove = async () => {
      while (!running.signal.aborted) await retain(100 / DAY_MS);
    };
    const working = Promise.all([write(ledger.recorder()), write(ledger.recorder()), remove()]);
    try {
      let head;
      for (let round = 0; round < 8; round++) {
        const report = await verify(head);
        expect(report.findings).toEqual([]);
        head = report.head;
      }
    } finally {
      running.abort();
      await working;
    }
  });
});

describe('retention', () => {
  const approvals = database.collection('approvals');
  const payloads = database.collection('payloads');

  async function approvalOf(record, fields) {
    await approvals.insertOne({ _id: record._id, record, status: 'executed', ...fields });
    await payloads.insertMany(
      [`approval/${record._id}/params`, `request/${record._id}/content`].map((payload) => ({
        payload,
      })),
    );
  }

  test('removes nothing unless it is set, and then old calls with all that hangs on them', async () => {
    const [dead, alive] = [ledger.recorder(), ledger.recorder()];
    const [old] = await chained(dead, several(2, { daysAgo: 40 }));
    await chained(alive, several(2, { daysAgo: 35 }));
    const [, young] = await chained(alive, [aRecord({ daysAgo: 31 }), aRecord({ daysAgo: 29 })]);
    for (const record of [old, young]) await approvalOf(record, { settledAt: record.at });
    const { head } = await verify();
    expect(await retain(undefined)).toBe(0);

    await retain(30);
    expect(await records.distinct('_id')).toEqual([young._id]);
    expect(await approvals.distinct('_id')).toEqual([young._id]);
    expect(await payloads.distinct('payload')).toEqual([
      `approval/${young._id}/params`,
      `request/${young._id}/content`,
    ]);
    expect(await links.countDocuments()).toBe(1);
    expect(await verify(head)).toMatchObject({ findingCount: 0, retention: { days: 30 } });
    await records.deleteMany();
    expect(await findings()).toEqual([['removed', young._id]]);
  });

  test.each([
    ['an open approval', { status: 'pending' }, {}],
    ['an outcome that can still be collected', { settledAt: new Date(Date.now() + DAY_MS) }, {}],
    ['an action under way', {}, { outcome: 'pending', intent }],
  ])('stops at %s', async (_, approval, fields) => {
    const all = [aRecord({ daysAgo: 9 }), aRecord({ daysAgo: 8, ...fields })];
    await chained(ledger.recorder(), all);
    await approvalOf(all[1], approval);
    await retain(1);
    expect(await records.distinct('_id')).toEqual([all[1]._id]);
    expect([await approvals.countDocuments(), await payloads.countDocuments()]).toEqual([1, 2]);
    expect(await findings()).toEqual([]);
  });

  test('cannot be imitated without the key', async () => {
    const recorder = ledger.recorder();
    await chained(recorder, several(1, { daysAgo: 40 }));
    const batch = await chained(recorder, several(1, { daysAgo: 20 }));
    await chained(recorder, several(1));
    await retain(30);
    await eraseWithLink(batch);
    expect(kindsOf(await findings())).toEqual(['links_removed']);

    const moved = { _id: 'horizon', before: idFloor(Date.now() - 10 * DAY_MS), days: 10 };
    const stranger = new Vault(Buffer.alloc(32));
    for (const forgery of [moved, sign(stranger, 'horizon', moved)]) {
      await horizon.updateOne({ _id: 'horizon' }, { $set: forgery });
      await retain(30);
      expect(kindsOf(await findings())).toEqual(['horizon_forged', 'links_removed']);
    }
  });
});
