import { type Model, Schema } from 'mongoose';
import { parseJson } from '../json/parse.ts';
import type { JsonObject } from '../json/value.ts';
import type { Relay } from '../relay/relay.ts';
import { answerTo, type Database } from '../storage/database.ts';
import type { Vault } from '../vault/vault.ts';
import type { Endpoint } from './exchange.ts';
import { Peers } from './peers.ts';
import { Session } from './session.ts';

interface StoredSession {
  _id: string;
  sealed: string;
  /** How many times a process has taken it up. Each gets request ids of its own from this. */
  holders: number;
  usedAt: Date;
}

/** What a process needs to go on where another shook hands. */
interface Handshake extends JsonObject {
  sessionId: string;
  protocol: string;
  serverCapabilities: JsonObject;
}

const sessionSchema = new Schema<StoredSession>(
  { _id: String, sealed: String, holders: Number, usedAt: { type: Date, expires: '2h' } },
  { versionKey: false },
);

/** The Streamable HTTP sessions that all processes use. MongoDB is asked when one opens or ends. */
export class SharedSessions {
  readonly #stored: Model<StoredSession>;
  readonly #vault: Vault;
  readonly #relay: Relay;
  readonly #documents = new WeakMap<Session, Pick<StoredSession, '_id' | 'sealed'>>();

  constructor(database: Database, vault: Vault, relay: Relay) {
    this.#stored = database.model('UpstreamSession', sessionSchema, 'upstream_sessions');
    this.#vault = vault;
    this.#relay = relay;
  }

  /** Joins the session of that name, or has `greet` open it. Of two that open it at once, one wins. */
  async open(name: string, endpoint: Endpoint, greet: () => Promise<Session>): Promise<Session> {
    const _id = this.#vault.sign('upstream session', `${name} ${endpoint.url.href}`);
    const found = await this.#hold(_id);
    if (found) return this.#join(found, endpoint);

    const own = await greet();
    const { sessionId } = own.transport;
    if (!sessionId) return own;
    const { protocol, serverCapabilities } = own;
    const text = JSON.stringify({ sessionId, protocol, serverCapabilities });
    const sealed = this.#vault.sealAsText(text, _id);
    const stored = await this.#hold(_id, sealed).catch((error: unknown) => {
      own.close();
      throw error;
    });
    if (!stored) return own;
    if (stored.sealed === sealed) return this.#share(own, stored);
    own.close();
    return this.#join(stored, endpoint);
  }

  /** For a session that the server has lost. Its successor, if another process has opened one, stays. */
  async discard(session: Session): Promise<void> {
    const document = this.#documents.get(session);
    if (document) await answerTo(this.#stored.deleteOne(document));
  }

  /** @returns whether it is over, because no process has used it since then */
  async discardIfIdle(session: Session, since: Date): Promise<boolean> {
    const document = this.#documents.get(session);
    if (!document) return true;
    const idle = { ...document, usedAt: { $lt: since } };
    return (await answerTo(this.#stored.deleteOne(idle))).deletedCount > 0;
  }

  async noteUse(sessions: Session[]): Promise<void> {
    const ids = sessions.flatMap((session) => this.#documents.get(session)?._id ?? []);
    if (ids.length > 0)
      await answerTo(this.#stored.updateMany({ _id: { $in: ids } }, { usedAt: new Date() }));
  }

  #hold(_id: string, sealed?: string): Promise<StoredSession | null> {
    const update = {
      $inc: { holders: 1 },
      $set: { usedAt: new Date() },
      ...(sealed && { $setOnInsert: { sealed } }),
    };
    const options = { upsert: !!sealed, returnDocument: 'after' } as const;
    return answerTo(this.#stored.findOneAndUpdate({ _id }, update, options).lean());
  }

  #join(stored: StoredSession, endpoint: Endpoint): Session {
    const text = this.#vault.openText(stored.sealed, stored._id);
    const { sessionId, protocol, serverCapabilities } = parseJson(text) as Handshake;
    const session = new Session(endpoint, 'http', protocol);
    session.transport.sessionId = sessionId;
    session.serverCapabilities = serverCapabilities;
    this.#share(session, stored).peers?.announce();
    return session;
  }

  #share(session: Session, { _id, sealed, holders }: StoredSession): Session {
    this.#documents.set(session, { _id, sealed });
    session.share(new Peers(this.#relay, `upstream session ${sealed}`), holders);
    return session;
  }
}
