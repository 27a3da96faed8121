import { setTimeout as sleep } from 'node:timers/promises';
import type { mongo } from 'mongoose';
import type { Database } from './database.ts';

const REOPEN_MS = 500;

export interface Watch {
  collection: string;
  match?: mongo.Document;
  /** Gets the id of what changed, or nothing when changes may have been missed. */
  onChange(id?: string): void;
}

/** Follows a collection until `signal` aborts, through any outage. */
export async function watchCollection(
  database: Database,
  watch: Watch,
  signal: AbortSignal,
): Promise<void> {
  const pipeline = [{ $match: watch.match ?? {} }, { $project: { documentKey: 1 } }];
  while (!signal.aborted) {
    const stream = database
      .collection(watch.collection)
      .watch<mongo.Document, { documentKey?: { _id: string } }>(pipeline);
    const close = () => void stream.close().catch(() => {});
    signal.addEventListener('abort', close);
    try {
      // Only once the stream is open can a fresh read close the gap before it.
      await stream.tryNext();
      watch.onChange();
      for await (const change of stream) watch.onChange(change.documentKey?._id);
    } catch {
      await sleep(REOPEN_MS, undefined, { ref: false });
    } finally {
      signal.removeEventListener('abort', close);
      close();
    }
  }
}
