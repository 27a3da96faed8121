import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { afterAll, describe, expect, test } from 'vitest';
import { BINS, binOf, percentileMs } from '../../core/observe/bins.ts';
import { Overview } from '../../core/observe/overview.ts';
import { DAY, HOUR, MINUTE, piecesOf, SPANS } from '../../core/observe/periods.ts';
import { rollUp } from '../../core/observe/roll-up.ts';
import { Rollups } from '../../core/observe/rollups.ts';
import { Cells, OTHER_RESOURCES, Rows } from '../../core/observe/sheet.ts';
import { queryOf } from '../../core/records/filter.ts';
import { Records } from '../../core/records/records.ts';
import { openDatabase } from '../../core/storage/database.ts';
import { recordAt } from './records.ts';

const uri = process.env.SLUICE_TEST_MONGODB_URI.replace('/sluice?', `/${randomUUID()}?`);
const database = await openDatabase(uri, pino({ enabled: false }));
afterAll(() => database.close());
const rollups = new Rollups(database);
const records = new Records(database, rollups);
await Promise.all(Object.values(database.models).map((model) => model.createIndexes()));
const stored = database.collection('requests');

const START = Date.UTC(2026, 5, 1);
const PERIOD = { from: START, to: START + 3 * DAY };
/** At and around the edges of minutes, hours and days. */
const moment = fc
  .tuple(
    fc.constantFrom(0, DAY, 2 * DAY),
    fc.constantFrom(0, HOUR, 23 * HOUR),
    fc.constantFrom(0, 59 * MINUTE),
    fc.constantFrom(0, 1, 30_000, MINUTE - 1),
  )
  .map((parts) => parts.reduce((sum, part) => sum + part, START));
const fields = fc
  .record({
    agent: fc.constantFrom('a', 'b'),
    team: fc.constantFrom('red', 'blue'),
    owner: fc.constantFrom(undefined, 'someone'),
    resource: fc.constantFrom('tool:crm/x', 'tool:crm-2/x', 'connector:crm', 'model:m', ''),
    outcome: fc.constantFrom('succeeded', 'pending', 'failed'),
    costMicros: fc.constantFrom(undefined, 7, 2 ** 33),
    durationMs: fc.nat(5_000),
  })
  .map((record) => ({ ...record }));
const filter = fc.record(
  {
    reach: fc.constantFrom('organization', { teams: ['red'] }, { teams: [], owner: 'someone' }),
    agent: fc.constant('a'),
    connector: fc.constant('crm'),
    outcome: fc.constantFrom('succeeded', 'failed'),
    since: moment.map((ms) => new Date(ms)),
  },
  { requiredKeys: ['reach'] },
);

const some = (numRuns, arbitrary) => fc.sample(arbitrary, { seed: 9, numRuns });

async function catchUp(target) {
  while (await rollUp(rollups, target));
}

async function expectCountsOfRecords(asked) {
  const expected = await stored.find(queryOf(asked)).sort({ _id: -1 }).toArray();
  const first = await records.page(asked, { limit: 3 });
  const rest =
    first.nextCursor && (await records.page(asked, { limit: 999, cursor: first.nextCursor }));
  expect([...first.items, ...(rest?.items ?? [])]).toEqual(expected);
  expect(first.total).toBe(expected.length);

  const scope = { ...asked, outcome: undefined, since: undefined };
  const all = await stored.find(queryOf(scope)).toArray();
  const { points, total } = await Overview.of(rollups, PERIOD, scope, 'team');
  expect(points.map(({ calls }) => calls)).toEqual(
    points.map(
      (_, hour) => all.filter(({ at }) => Math.floor((at - START) / HOUR) === hour).length,
    ),
  );
  expect(total.errors).toBe(all.filter(({ outcome }) => outcome === 'failed').length);
  expect(total.costMicros).toBe(all.reduce((sum, { costMicros = 0 }) => sum + costMicros, 0));
}

test(
  'counts equal the records through late writes, removals and rival workers',
  { timeout: 180_000 },
  async () => {
    const targets = [...(await some(6, moment)).toSorted((a, b) => a - b), PERIOD.to];
    const filters = await some(2 * targets.length, filter);
    const calls = await some(12 * targets.length, fc.tuple(moment, fields));
    for (const target of targets) {
      await stored.updateOne(
        { outcome: 'pending' },
        { $set: { outcome: 'failed', costMicros: 3 } },
      );
      await stored.insertMany(calls.splice(0, 12).map(([ms, record]) => recordAt(ms, record)));
      await expectCountsOfRecords(filters.pop());

      await stored.deleteOne({ outcome: 'succeeded' });
      await Promise.all([catchUp(target), catchUp(target)]);
      await expectCountsOfRecords(filters.pop());
    }
    const sheets = await Array.fromAsync(rollups.read(PERIOD));
    expect(new Set(sheets.map(({ from, to }) => to - from))).toEqual(new Set([DAY]));
    expect(sheets.every(({ isStored }) => isStored)).toBe(true);
  },
);

test('starts again when the records are replaced, as by a restore', async () => {
  const kept = await stored.find({ agent: 'a', at: { $gt: new Date(START + DAY) } }).toArray();
  await stored.drop();
  await stored.insertMany(kept);
  await expectCountsOfRecords({ reach: { teams: ['red', 'blue'] } });
  await catchUp(PERIOD.to);
  await expectCountsOfRecords({ reach: { teams: ['red', 'blue'] } });
});

test('the pieces of a period hold each instant once, and none that is stale', async () => {
  const minutes = fc.array(
    moment.map((ms) => ms - (ms % MINUTE)),
    { maxLength: 4 },
  );
  await fc.assert(
    fc.property(moment, moment, moment, minutes, (from, to, until, changed) => {
      let next = from;
      for (const piece of piecesOf({ from, to }, { until, changed: new Set(changed) }, SPANS)) {
        expect(piece.from).toBe(next);
        next = piece.to;
        if (!piece.span) continue;
        expect(piece.from % piece.span).toBe(0);
        expect(piece.to).toBeLessThanOrEqual(until);
        expect(changed.filter((ms) => ms >= piece.from && ms < piece.to)).toEqual([]);
      }
      expect(next).toBe(Math.max(from, to));
    }),
    { seed: 9 },
  );
});

test('a percentile is within one bin of the true one', async () => {
  await fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: DAY }), { minLength: 1 }), (durations) => {
      const bins = new Float64Array(BINS);
      for (const ms of durations) bins[binOf(ms)]++;
      const real = durations.toSorted((a, b) => a - b)[Math.ceil(durations.length * 0.95) - 1];
      expect(Math.abs(Math.log2(percentileMs(bins, 0.95) / real))).toBeLessThan(0.51);
    }),
    { seed: 9 },
  );
});

describe('a flood of made-up tool names is counted whole, in bounded room,', () => {
  function flood(names, stem) {
    const cells = new Cells();
    const cell = {
      caller: { agent: 'a', team: 't' },
      latencyBin: 0,
      waitBin: 0,
      calls: 1,
      costMicros: 0,
    };
    for (let name = 0; name < names; name++)
      cells.add({ ...cell, resource: `tool:${stem}-${name}/x`, result: { outcome: 'rejected' } });
    cells.add({ ...cell, resource: `tool:${stem}/real`, result: { outcome: 'succeeded' } });
    return cells.sheets();
  }

  test('in a roll-up', () => {
    const [sheet, ...others] = flood(30_000, 'crm');
    let calls = 0;
    for (const row = new Rows(sheet); row.next();) calls += row.calls;
    expect([calls, others.length, sheet.resources.length]).toEqual([30_001, 0, 10_002]);
    expect(sheet.resources.slice(-2)).toEqual([OTHER_RESOURCES, 'tool:crm/real']);
  });

  test('and in a chart of many roll-ups', async () => {
    const sheets = ['a', 'b', 'c'].map((stem) => ({ ...flood(10_000, stem)[0], from: START }));
    const all = { reach: 'organization' };
    const { total, groups, causes } = await Overview.of(
      { read: () => sheets },
      PERIOD,
      all,
      'connector',
    );
    expect([total.calls, groups.size, causes.size]).toEqual([30_003, 10_004, 10_001]);
    expect(['c', OTHER_RESOURCES].map((name) => groups.get(name).tally.calls)).toEqual([1, 20_000]);
  });
});
