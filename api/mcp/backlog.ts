import type { ServerResponse } from 'node:http';

/** A socket's buffer takes a smaller reply whole. */
const SMALL_REPLY_BYTES = 64 * 1024;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
const STALLED_MS = 30_000;

interface Unread {
  bytes: number;
  room?: PromiseWithResolvers<void>;
}

/** Replies that agents have not read yet. An agent that falls far behind waits for itself alone. */
export class Backlog {
  readonly #byAgent = new Map<string, Unread>();

  /** @returns nothing if the agent's next request may be served now */
  roomFor(agentUid: string): Promise<void> | undefined {
    return this.#byAgent.get(agentUid)?.room?.promise;
  }

  /** Counts an ended response until it has been read, or its reader has stalled. */
  track(agentUid: string, response: ServerResponse): void {
    const bytes = response.writableLength;
    if (bytes < SMALL_REPLY_BYTES || response.closed) return;
    const unread = this.#byAgent.get(agentUid) ?? { bytes: 0 };
    this.#byAgent.set(agentUid, unread);
    unread.bytes += bytes;
    if (unread.bytes > MAX_UNREAD_BYTES) unread.room ??= Promise.withResolvers();

    response.setTimeout(STALLED_MS, () => response.destroy());
    response.once('close', () => {
      unread.bytes -= bytes;
      if (unread.bytes === 0) this.#byAgent.delete(agentUid);
      if (unread.bytes > MAX_UNREAD_BYTES) return;
      unread.room?.resolve();
      unread.room = undefined;
    });
  }
}
