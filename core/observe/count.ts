import type { Approval } from '../approvals/model.ts';
import { type CallRecord, RECORDS_COLLECTION } from '../records/model.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';
import { binExpression, binOf, NO_BIN } from './bins.ts';
import type { Period } from './periods.ts';
import { type Caller, Cells, type Result } from './sheet.ts';

interface Group {
  _id: Caller &
    Result & { resource: string; latencyBin: number; held?: { record: string; approval: string } };
  calls: number;
  costMicros: number;
}

const WAS_TIMED = {
  $and: [{ $isNumber: '$durationMs' }, { $not: { $in: ['$outcome', ['rejected', 'pending']] } }],
};

const GROUP_ALIKE = {
  $group: {
    _id: {
      agent: '$agent',
      team: '$team',
      owner: '$owner',
      resource: '$resource',
      outcome: '$outcome',
      errorCode: '$errorCode',
      latencyBin: { $cond: [WAS_TIMED, binExpression('$durationMs'), NO_BIN] },
      held: { $cond: ['$approvalId', { record: '$_id', approval: '$approvalId' }, '$$REMOVE'] },
    },
    calls: { $sum: 1 },
    costMicros: { $sum: '$costMicros' },
  },
};

/** Counts the records of a period, and adds them to `cells`. */
export async function countRecords(
  database: Database,
  { from, to }: Period,
  cells = new Cells(),
): Promise<Cells> {
  const groups = await database
    .collection<CallRecord>(RECORDS_COLLECTION)
    .aggregate<Group>(
      [{ $match: { _id: { $gte: idFloor(from), $lt: idFloor(to) } } }, GROUP_ALIKE],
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
  return cells;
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
