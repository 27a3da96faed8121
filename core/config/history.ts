import { connectorOf } from '../access/resources.ts';
import { WAIT_RESOURCE } from '../approvals/wait-tool.ts';
import type { Connector } from '../connectors/model.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { type CallRecord, type Outcome, RECORDS_COLLECTION } from '../records/model.ts';
import type { Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';
import type { Tool } from '../tools/model.ts';

/** Calls that were alike in all that policy looks at. */
export interface CallGroup {
  /** Of the first. */
  at: Date;
  agent: string;
  resource: string;
  outcome: Outcome;
  errorCode?: string;
  waited: boolean;
  calls: number;
  costMicros: number;
  /** For a group of one call. */
  record?: CallRecord;
}

/** Oldest first, and with model rounds, which count against rate limits. */
export function callsSince(database: Database, since: Date): AsyncIterable<CallGroup> {
  return database
    .collection<CallRecord>(RECORDS_COLLECTION)
    .find(recordsSince(since, '^(tool|connector|model):'), { sort: { _id: 1 }, batchSize: 10_000 })
    .map((record) => {
      const { approvalId, costMicros = 0 } = record;
      return { ...record, waited: Boolean(approvalId), calls: 1, costMicros, record };
    });
}

/** Oldest first. MongoDB does the counting, so a week of calls is never held in memory. */
export function callGroupsSince(
  database: Database,
  since: Date,
  { byMinute }: { byMinute: boolean },
): AsyncIterable<CallGroup> {
  return database.collection(RECORDS_COLLECTION).aggregate<CallGroup>(
    [
      { $match: recordsSince(since, '^(tool|connector):') },
      {
        $group: {
          _id: {
            minute: byMinute ? { $dateTrunc: { date: '$at', unit: 'minute' } } : null,
            agent: '$agent',
            resource: '$resource',
            outcome: '$outcome',
            errorCode: '$errorCode',
            waited: { $gt: ['$approvalId', null] },
          },
          first: { $min: '$_id' },
          at: { $min: '$at' },
          calls: { $sum: 1 },
          costMicros: { $sum: '$costMicros' },
        },
      },
      { $sort: { first: 1 } },
      {
        $replaceWith: {
          $mergeObjects: ['$_id', { at: '$at', calls: '$calls', costMicros: '$costMicros' }],
        },
      },
    ],
    { allowDiskUse: true, batchSize: 10_000 },
  );
}

function recordsSince(since: Date, kinds: string): object {
  return {
    _id: { $gte: idFloor(since.getTime()) },
    resource: { $regex: kinds, $ne: WAIT_RESOURCE },
  };
}

/** What a record's resource is in this organization, as far as that still has it. */
export function targetOf(
  { connectors, tools }: Snapshot,
  resource: string,
): { connector?: Connector; tool?: Tool } {
  const tool = resource.startsWith('tool:') ? tools.get(resource.slice('tool:'.length)) : undefined;
  return { connector: connectors.get(connectorOf(resource) ?? ''), tool };
}
