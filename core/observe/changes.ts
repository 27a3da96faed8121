// Finds the records that were written, changed or removed after their minute was rolled up.
import mongoose, { type mongo } from 'mongoose';
import { RECORDS_COLLECTION } from '../records/model.ts';
import type { Database } from '../storage/database.ts';
import { idFloor, timeOfId } from '../storage/ids.ts';
import { floorTo, MINUTE } from './periods.ts';

/** InvalidResumeToken, ChangeStreamFatalError and ChangeStreamHistoryLost. */
const HISTORY_LOST = new Set<unknown>([260, 280, 286]);

interface Search {
  until: number;
  start: Pick<mongo.ChangeStreamOptions, 'resumeAfter' | 'startAtOperationTime'>;
  withRemovals: boolean;
  mostMinutes?: number;
}

export interface Changes {
  minutes: Set<number>;
  resumeAfter: mongo.ResumeToken;
  /** Set if the search stopped at `mostMinutes`. */
  stoppedAt?: mongo.Timestamp;
}

export function isHistoryLost(error: unknown): boolean {
  return error instanceof mongoose.mongo.MongoServerError && HISTORY_LOST.has(error.code);
}

/** @returns nothing if MongoDB can no longer tell, so that any record may have changed */
export async function lateChanges(
  database: Database,
  { until, start, withRemovals, mostMinutes = Infinity }: Search,
): Promise<Changes | undefined> {
  // MongoDB applies this as it reads its log, so an ordinary call never becomes an event.
  const late = {
    operationType: { $in: ['insert', 'replace', 'update', ...(withRemovals ? ['delete'] : [])] },
    'documentKey._id': { $lt: idFloor(until) },
  };
  const stream = database
    .collection(RECORDS_COLLECTION)
    .watch<mongo.Document, { documentKey?: { _id: string }; clusterTime: mongo.Timestamp }>(
      [
        { $match: { $or: [late, { operationType: { $in: ['drop', 'rename', 'invalidate'] } }] } },
        { $project: { documentKey: 1, clusterTime: 1 } },
      ],
      { ...start, maxAwaitTimeMS: 1 },
    );
  try {
    const minutes = new Set<number>();
    for (let change = await stream.tryNext(); change; change = await stream.tryNext()) {
      if (!change.documentKey) return undefined;
      minutes.add(floorTo(MINUTE, timeOfId(change.documentKey._id)));
      if (minutes.size >= mostMinutes)
        return { minutes, resumeAfter: stream.resumeToken, stoppedAt: change.clusterTime };
    }
    return { minutes, resumeAfter: stream.resumeToken };
  } catch (error) {
    if (isHistoryLost(error)) return undefined;
    throw error;
  } finally {
    await stream.close();
  }
}
