import type { Approval } from '../approvals/model.ts';
import { type CallRecord, RECORDS_COLLECTION } from '../records/model.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';
import { binExpression, binOf, NO_BIN } from './bins.ts';
import { type Period, stepsOf } from './periods.ts';
import { type Caller, Cells, type Result } from './sheet.ts';

interface Group {
  _id: Caller &
    Result & {
      part: number;
      resource: string;
      latencyBin: number;
      held?: { record: string; approval: string };
    };
  calls: number;
  costMicros: number;
}

const WAS_TIMED = {
  $and: [{ $isNumber: '$durationMs' }, { $not: { $in: ['$outcome', ['rejected', 'pending']] } }],
};

const ALIKE = {
  agent: '$agent',
  team: '$team',
  owner: '$owner',
  resource: '$resource',
  outcome: '$outcome',
  errorCode: '$errorCode',
  latencyBin: { $cond: [WAS_TIMED, binExpression('$durationMs'), NO_BIN] },
  held: { $cond: ['$approvalId', { record: '$_id', approval: '$approvalId' }, '$$REMOVE'] },
};

/** MongoDB cannot read the time in an id, but it can find an id among others by halving. */
function partExpression(starts: number[]): object {
  const half = Math.floor(starts.length / 2);
  const middle = starts[half] ?? 0;
  if (half === 0) return { $literal: middle };
  const halves = [starts.slice(0, half), starts.slice(half)].map(partExpression);
  return { $cond: [{ $lt: ['$_id', idFloor(middle)] }, ...halves] };
}

/** Counts the records of a period, and adds them to `counts` by the start of their step. */
export async function countRecords(
  database: Database,
  period: Period,
  step: number,
  counts = new Map<number, Cells>(),
): Promise<Map<number, Cells>> {
  const part = partExpression(stepsOf(period, step));
  const groups = await database
    .collection<CallRecord>(RECORDS_COLLECTION)
    .aggregate<Group>(
      [
        { $match: { _id: { $gte: idFloor(period.from), $lt: idFloor(period.to) } } },
        {
          $group: {
            _id: { part, ...ALIKE },
            calls: { $sum: 1 },
            costMicros: { $sum: '$costMicros' },
          },
        },
      ],
      { readConcern: 'majority' },
    )
    .toArray();
  const waits = await waitsOf(
    database,
    groups.flatMap(({ _id }) => _id.held?.approval ?? []),
  );
  for (const { _id, calls, costMicros } of groups) {
    const { agent, team, resource, outcome, latencyBin, held } = _id;
    const waitMs = held && waits.get(held.record);
    const cells = counts.get(_id.part) ?? new Cells();
    counts.set(_id.part, cells);
    cells.add({
      caller: { agent, team, owner: _id.owner ?? undefined },
      resource,
      result: { outcome, errorCode: _id.errorCode ?? undefined },
      latencyBin,
      waitBin: typeof waitMs === 'number' ? binOf(waitMs) : NO_BIN,
      calls,
      costMicros,
    });
  }
  return counts;
}

/** How long a person took to decide, by the record of the call that asked. */
async function waitsOf(database: Database, ids: string[]): Promise<Map<string, number>> {
  if (ids.length === 0) return new Map();
  const approvals = await answerTo(
    database
      .collection<Approval>('approvals')
      .find(
        { _id: { $in: [...new Set(ids)] } },
        { projection: { 'record._id': 1, 'record.at': 1, 'decision.at': 1 } },
      )
      .toArray(),
  );
  return new Map(
    approvals.flatMap(({ record, decision }) =>
      decision ? [[record._id, decision.at.getTime() - record.at.getTime()]] : [],
    ),
  );
}
