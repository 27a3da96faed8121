import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { Feeds } from '../../core/calls/feeds.ts';
import { Problem } from '../../core/problem.ts';
import type { Services } from '../../core/services.ts';
import { ListDigests } from './list-digests.ts';
import { Stream, type StreamContext, type Subscription } from './stream.ts';
import type { Visit } from './visit.ts';

/** Under the idle time-out of common proxies. */
const KEEP_ALIVE_MS = 25_000;
/** A burst of changes is looked at once. */
const GATHER_MS = 50;
/** Calls get their turn this often while streams are gone through. */
const SLICE_MS = 5;
const MAX_STREAMS_AN_AGENT = 1_000;

/** All idle streams of this process. They share one timer and one look at each change. */
export class Streams {
  readonly #context: StreamContext;
  readonly #all = new Set<Stream>();
  readonly #bySession = new Map<string, Stream>();
  readonly #countByAgent = new Map<string, number>();
  #isLooking = false;
  #mustLookAgain = false;

  constructor(services: Services) {
    const { agentSessions, organization, stopping } = services;
    this.#context = {
      services,
      digests: new ListDigests(organization.snapshot),
      feeds: new Feeds(services),
    };
    organization.on('changed', () => void this.#lookAgain());
    agentSessions.on('changed', (id) => void this.refreshSession(id));
    stopping.addEventListener('abort', () => this.#all.forEach((stream) => stream.end()));
    setInterval(() => {
      void this.#each((stream) => {
        stream.visit.responder.keepAlive();
        // A token also expires with no change to the snapshot.
        void stream.refresh();
      });
    }, KEEP_ALIVE_MS).unref();
  }

  /** Resolves when the stream has ended. */
  async serve(visit: Visit, subscription?: Subscription): Promise<void> {
    const { uid } = visit.agent;
    const sessionId = visit.session?.id;
    const replacesOne = sessionId !== undefined && this.#bySession.has(sessionId);
    if (!replacesOne && (this.#countByAgent.get(uid) ?? 0) >= MAX_STREAMS_AN_AGENT) {
      const message = `This agent has ${MAX_STREAMS_AN_AGENT} open streams, which is the most. Close one first.`;
      throw new Problem(429, 'too_many_streams', message);
    }
    const stream = new Stream(this.#context, visit, subscription);
    if (sessionId) {
      // A client that reconnects may have left its last stream half open.
      this.#bySession.get(sessionId)?.end();
      this.#bySession.set(sessionId, stream);
    }
    this.#all.add(stream);
    this.#count(uid, 1);
    await stream.serve().finally(() => {
      this.#all.delete(stream);
      this.#count(uid, -1);
      if (sessionId && this.#bySession.get(sessionId) === stream) this.#bySession.delete(sessionId);
    });
  }

  async refreshSession(id: string): Promise<void> {
    await this.#bySession.get(id)?.refresh();
  }

  #count(agentUid: string, change: number): void {
    const count = (this.#countByAgent.get(agentUid) ?? 0) + change;
    if (count > 0) this.#countByAgent.set(agentUid, count);
    else this.#countByAgent.delete(agentUid);
  }

  async #lookAgain(): Promise<void> {
    this.#mustLookAgain = true;
    if (this.#isLooking) return;
    this.#isLooking = true;
    while (this.#mustLookAgain) {
      await sleep(GATHER_MS, undefined, { ref: false });
      this.#mustLookAgain = false;
      await this.#each((stream) => void stream.refresh());
    }
    this.#isLooking = false;
  }

  async #each(visit: (stream: Stream) => void): Promise<void> {
    let sliceEndsAt = performance.now() + SLICE_MS;
    for (const stream of this.#all) {
      visit(stream);
      if (performance.now() < sliceEndsAt) continue;
      await nextTurn();
      sliceEndsAt = performance.now() + SLICE_MS;
    }
  }
}
