import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import { type Model, Schema } from 'mongoose';
import type { JsonObject } from '../json/value.ts';
import type { LogLevel } from '../protocol/log-levels.ts';
import { answerTo, type Database } from '../storage/database.ts';
import type { Vault } from '../vault/vault.ts';
import type { Relay } from './relay.ts';

const TOPIC = 'agent sessions';
const MAX_SESSIONS = 100_000;
const MAX_URI_CHARACTERS = 64 * 1024 * 1024;
/** Bounds their number through their size, since a cache's `max` is allocated up front. */
const LEAST_SIZE = Math.floor(MAX_URI_CHARACTERS / MAX_SESSIONS);
/** Until a legacy client sets a level, the server chooses. */
const DEFAULT_LOG_LEVEL = 'info';

/** A legacy client's session. Its token holds all of this, so any replica takes any request. */
export interface AgentSession {
  id: string;
  capabilities?: JsonObject;
}

/** One agent at one door, so that a subscription cleared for one connector never serves another. */
interface Holder {
  agent: { uid: string };
  bridge: string | undefined;
}

/** What a client says after its handshake, which its token can no longer take in. */
export type Wish = { logLevel: LogLevel } | { uri: string; isWanted: boolean } | { ended: true };

export interface Wishes {
  logLevel: LogLevel;
  uris: string[];
  ended?: true;
}

const NO_WISHES: Wishes = { logLevel: DEFAULT_LOG_LEVEL, uris: [] };

interface StoredWish {
  _id: string;
  session: string;
  sealed: string;
  at: Date;
}

const wishSchema = new Schema<StoredWish>(
  {
    _id: String,
    session: { type: String, index: true },
    sealed: String,
    at: { type: Date, expires: '7d' },
  },
  { versionKey: false },
);

/** Every process holds all wishes in memory, so that no call has to read them. */
export class AgentSessions extends EventEmitter<{ changed: [id: string] }> {
  readonly #stored: Model<StoredWish>;
  readonly #vault: Vault;
  readonly #relay: Relay;
  readonly #opened = new LRUCache<string, AgentSession>({ max: 10_000 });
  readonly #wishes = new LRUCache<string, Wishes>({
    maxSize: MAX_URI_CHARACTERS,
    sizeCalculation: ({ uris }) => uris.reduce((sum, uri) => sum + uri.length, LEAST_SIZE),
  });

  constructor(database: Database, vault: Vault, relay: Relay) {
    super();
    this.#stored = database.model('SessionWish', wishSchema, 'session_wishes');
    this.#vault = vault;
    this.#relay = relay;
    relay.subscribe(TOPIC, ({ id, wish }) => this.#apply(id as string, wish as Wish));
  }

  /** Reads what was wished before this process started. */
  async load(): Promise<void> {
    const stored = await this.#stored.find().sort({ at: -1 }).limit(MAX_SESSIONS).lean();
    for (const { session, sealed } of stored.toReversed())
      this.#apply(session, this.#unseal(sealed, session) as Wish);
  }

  /** @returns the token of a new session, which opens for that holder alone */
  begin(holder: Holder, capabilities: JsonObject | undefined): string {
    return this.#seal({ id: randomUUID(), capabilities }, contextOf(holder));
  }

  /** @returns nothing unless this holder was given the token, and has not ended its session */
  open(holder: Holder, token: string): AgentSession | undefined {
    const key = `${contextOf(holder)} ${token}`;
    let session = this.#opened.get(key);
    try {
      if (!session) {
        session = this.#unseal(token, contextOf(holder)) as AgentSession;
        this.#opened.set(key, session);
      }
    } catch {
      return undefined;
    }
    return this.wishesOf(session).ended ? undefined : session;
  }

  wishesOf({ id }: AgentSession): Wishes {
    return this.#wishes.get(id) ?? NO_WISHES;
  }

  async note({ id }: AgentSession, wish: Wish): Promise<void> {
    await Promise.all([this.#relay.broadcast(TOPIC, { id, wish }), this.#store(id, wish)]);
  }

  #store(session: string, wish: Wish): Promise<unknown> {
    if ('ended' in wish) return answerTo(this.#stored.deleteMany({ session }));
    // One document for each thing wished, so that two replicas never overwrite each other.
    const _id = this.#vault.sign(
      'wish',
      `${session} ${'uri' in wish ? `uri ${wish.uri}` : 'level'}`,
    );
    if ('uri' in wish && !wish.isWanted) return answerTo(this.#stored.deleteOne({ _id }));
    const stored = { session, sealed: this.#seal(wish, session), at: new Date() };
    return answerTo(this.#stored.updateOne({ _id }, stored, { upsert: true }));
  }

  #apply(id: string, wish: Wish): void {
    const before = this.wishesOf({ id });
    if ('uri' in wish) {
      const others = before.uris.filter((uri) => uri !== wish.uri);
      this.#wishes.set(id, { ...before, uris: wish.isWanted ? [...others, wish.uri] : others });
    } else {
      this.#wishes.set(id, { ...before, ...wish });
    }
    this.emit('changed', id);
  }

  #seal(value: object, context: string): string {
    return this.#vault.seal(JSON.stringify(value), context).toString('base64url');
  }

  #unseal(text: string, context: string): unknown {
    return JSON.parse(this.#vault.open(Buffer.from(text, 'base64url'), context));
  }
}

function contextOf({ agent, bridge = '' }: Holder): string {
  return `session of ${agent.uid} at ${bridge}`;
}
