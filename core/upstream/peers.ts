// A server gives a session one stream for what it was not asked, and only one process can hold it.
// That process passes on to the others what may be theirs.
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Json, JsonObject } from '../json/value.ts';
import type { LogLevel } from '../protocol/log-levels.ts';
import type { Relay } from '../relay/relay.ts';

const PATIENCE_MS = 3_000;
const MAX_UNCLAIMED = 32;

/** What one process did to the session, which the others may have to undo. */
export interface Narrowing extends JsonObject {
  logLevel?: LogLevel;
  unsubscribed?: string[];
}

type News =
  | { kind: 'joined' | 'present' }
  | { kind: 'message'; message: JsonObject }
  | { kind: 'claim'; id: string }
  | { kind: 'narrowing'; narrowing: Narrowing };

/** The other processes that hold the same session. */
export class Peers extends EventEmitter<{ message: [JsonObject]; narrowing: [Narrowing] }> {
  readonly leave: () => void;
  /** Until one is heard from, nothing of the server's is written to MongoDB. */
  areKnown = false;

  readonly #self = randomUUID();
  readonly #relay: Relay;
  readonly #topic: string;
  /** Questions that were passed on, by the JSON of their ids. */
  readonly #unclaimed = new Map<string, NodeJS.Timeout>();
  readonly #met = Promise.withResolvers<void>();

  constructor(relay: Relay, topic: string) {
    super();
    this.setMaxListeners(0);
    this.#relay = relay;
    this.#topic = topic;
    this.leave = relay.subscribe(topic, ({ from, ...news }) => {
      if (from !== this.#self) this.#hear(news as News);
    });
  }

  /** Resolves once the others know of this process, or none has said so for a while. */
  get met(): Promise<void> {
    return this.#met.promise;
  }

  announce(): void {
    this.#tell({ kind: 'joined' });
    void sleep(PATIENCE_MS, undefined, { ref: false }).then(this.#met.resolve);
  }

  pass(message: JsonObject): void {
    if (this.areKnown) this.#tell({ kind: 'message', message });
  }

  /** Offers a server's question to the others, and calls `otherwise` if none of them takes it. */
  offer(question: JsonObject, otherwise: () => void): void {
    const id = JSON.stringify(question.id);
    if (!this.areKnown || this.#unclaimed.size === MAX_UNCLAIMED) return otherwise();
    if (this.#unclaimed.has(id)) return;
    const giveUp = () => this.#unclaimed.delete(id) && otherwise();
    this.#unclaimed.set(id, setTimeout(giveUp, PATIENCE_MS).unref());
    this.pass(question);
  }

  claim(id: Json): void {
    this.#tell({ kind: 'claim', id: JSON.stringify(id) });
  }

  narrowed(narrowing: Narrowing): void {
    this.#tell({ kind: 'narrowing', narrowing });
  }

  #tell(news: News): void {
    this.#relay.offer(this.#topic, { ...news, from: this.#self });
  }

  #hear(news: News): void {
    this.areKnown = true;
    this.#met.resolve();
    if (news.kind === 'joined') this.#tell({ kind: 'present' });
    else if (news.kind === 'message') this.emit('message', news.message);
    else if (news.kind === 'narrowing') this.emit('narrowing', news.narrowing);
    else if (news.kind === 'claim') {
      clearTimeout(this.#unclaimed.get(news.id));
      this.#unclaimed.delete(news.id);
    }
  }
}
