import { WAIT_RESOURCE } from '../approvals/wait-tool.ts';
import { type Outcome, RECORDS_COLLECTION } from '../records/model.ts';
import type { Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';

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
}

/** Oldest first. MongoDB does the counting, so a week of calls is never held in memory. */
export function callGroupsSince(
  database: Database,
  since: Date,
  { byMinute }: { byMinute: boolean },
): AsyncIterable<CallGroup> {
  return database.collection(RECORDS_COLLECTION).aggregate<CallGroup>(
    [
      {
        $match: {
          _id: { $gte: idFloor(since.getTime()) },
          resource: { $regex: '^(tool|connector):', $ne: WAIT_RESOURCE },
        },
      },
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
