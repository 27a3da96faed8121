import { setTimeout as sleep } from 'node:timers/promises';
import { mongo } from 'mongoose';

const WAIT_MS = 60_000;
const REOPEN_MS = 1_000;

/**
 * A one-node replica set confirms a write once its log shows it, and looks only each millisecond
 * unless somebody is waiting at the log's end. So this waits there, for an entry that never comes.
 */
export function keepCommitsPrompt(uri: string): AsyncDisposable {
  const client = new mongo.MongoClient(uri);
  const log = client.db('local').collection('oplog.rs');
  let isStopped = false;

  async function waitAtEnd(): Promise<void> {
    const last = await log.findOne({}, { sort: { $natural: -1 }, projection: { ts: 1 } });
    await using cursor = log.find(
      { ts: { $gte: last?.ts }, op: 'none' },
      { tailable: true, awaitData: true, maxAwaitTimeMS: WAIT_MS },
    );
    await cursor.next();
  }

  void (async () => {
    while (!isStopped) {
      await waitAtEnd().catch(() => {});
      await sleep(REOPEN_MS, undefined, { ref: false });
    }
  })();
  return {
    [Symbol.asyncDispose]() {
      isStopped = true;
      return client.close();
    },
  };
}
