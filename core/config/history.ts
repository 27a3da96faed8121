import { WAIT_RESOURCE } from '../approvals/wait-tool.ts';
import { type Outcome, RECORDS_COLLECTION } from '../records/model.ts';
import type { Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';

/** The calls of one minute that were alike in all that policy looks at. */
export interface CallGroup {
  minute: Date;
  agent: string;
  resource: string;
  outcome: Outcome;
  errorCode?: string;
  waited: boolean;
  calls: number;
  costMicros: number;
}

/** Oldest first. MongoDB does the counting, so a week of calls is never held in memory. */
export function callGroupsSince(database: Database, since: Date): AsyncIterable<CallGroup> {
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
            minute: { $dateTrunc: { date: '$at', unit: 'minute' } },
            agent: '$agent',
            resource: '$resource',
            outcome: '$outcome',
            errorCode: '$errorCode',
            waited: { $gt: ['$approvalId', null] },
          },
          first: { $min: '$_id' },
          calls: { $sum: 1 },
          costMicros: { $sum: '$costMicros' },
        },
      },
      { $sort: { first: 1 } },
      { $replaceWith: { $mergeObjects: ['$_id', { calls: '$calls', costMicros: '$costMicros' }] } },
    ],
    { allowDiskUse: true, batchSize: 10_000 },
  );
}
