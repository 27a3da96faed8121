import { type Model, Schema } from 'mongoose';
import type { Snapshot } from '../organization/snapshot.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { hashToken, newToken } from '../vault/tokens.ts';
import { SignInAttempts } from './attempts.ts';
import type { Person } from './model.ts';

export const SESSION_MS = 7 * 24 * 3_600_000;

interface StoredSession {
  _id: string;
  person: string;
  stamp: string;
  expiresAt: Date;
}

const sessionSchema = new Schema<StoredSession>({
  _id: String,
  person: String,
  stamp: String,
  expiresAt: { type: Date, expires: 0 },
});

/** People signed in to the console. Only a hash of each cookie is stored. */
export class Sessions {
  readonly attempts: SignInAttempts;
  readonly #sessions: Model<StoredSession>;
  readonly #snapshot: Snapshot;

  constructor(database: Database, snapshot: Snapshot) {
    this.attempts = new SignInAttempts(database);
    this.#sessions = database.model('Session', sessionSchema, 'sessions');
    this.#snapshot = snapshot;
  }

  /** @returns the cookie's value */
  async open(person: Person, lifetimeMs = SESSION_MS): Promise<string> {
    const token = newToken();
    await this.#sessions.create({
      _id: hashToken(token),
      person: person.id,
      stamp: person.sessionStamp,
      expiresAt: new Date(Date.now() + lifetimeMs),
    });
    return token;
  }

  async personOf(token: string): Promise<Person | undefined> {
    const session = await answerTo(
      this.#sessions.findOne({ _id: hashToken(token), expiresAt: { $gt: new Date() } }).lean(),
    );
    const person = session ? this.#snapshot.people.get(session.person) : undefined;
    return person?.sessionStamp === session?.stamp ? person : undefined;
  }

  async close(token: string): Promise<void> {
    await this.#sessions.deleteOne({ _id: hashToken(token) });
  }
}
