import { once } from 'node:events';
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

interface Change {
  ns?: { coll?: string };
  documentKey?: { _id: string };
}

const streams = new WeakMap<Database, SharedStream>();

/** Follows a collection until `signal` aborts, through any outage. */
export async function watchCollection(
  database: Database,
  watch: Watch,
  signal: AbortSignal,
): Promise<void> {
  if (signal.aborted) return;
  const stream = streams.get(database) ?? new SharedStream(database);
  streams.set(database, stream);
  stream.add(watch);
  await once(signal, 'abort');
  stream.remove(watch);
}

/** MongoDB wakes every open stream for every batch of records, so a process keeps only one. */
class SharedStream {
  readonly #database: Database;
  readonly #watches = new Set<Watch>();
  #following: AbortController | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  add(watch: Watch): void {
    this.#watches.add(watch);
    this.#reopen();
  }

  remove(watch: Watch): void {
    this.#watches.delete(watch);
    this.#reopen();
  }

  #reopen(): void {
    this.#following?.abort();
    const { signal } = (this.#following = new AbortController());
    // Watches come and go in groups, and only the last of a group need open anything.
    queueMicrotask(() => void this.#follow([...this.#watches], signal));
  }

  async #follow(watches: Watch[], signal: AbortSignal): Promise<void> {
    const wanted = watches.map(({ collection, match }) => ({ 'ns.coll': collection, ...match }));
    const pipeline = [{ $match: { $or: wanted } }, { $project: { ns: 1, documentKey: 1 } }];
    const database = this.#database.getClient().db(this.#database.name);
    while (watches.length > 0 && !signal.aborted) {
      const stream = database.watch<mongo.Document, Change>(pipeline);
      const close = () => void stream.close().catch(() => {});
      signal.addEventListener('abort', close);
      try {
        // Only once the stream is open can a fresh read close the gap before it.
        await stream.tryNext();
        for (const watch of watches) watch.onChange();
        for await (const { ns, documentKey } of stream)
          for (const watch of watches)
            if (watch.collection === ns?.coll) watch.onChange(documentKey?._id);
      } catch {
        await sleep(REOPEN_MS, undefined, { ref: false });
      } finally {
        signal.removeEventListener('abort', close);
        close();
      }
    }
  }
}
