import { type Model, Schema } from 'mongoose';
import type { Organization } from '../organization/organization.ts';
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
  readonly #organization: Organization;

  constructor(database: Database, organization: Organization) {
    this.attempts = new SignInAttempts(database);
    this.#sessions = database.model('Session', sessionSchema, 'sessions');
    this.#organization = organization;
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
    if (!session) return undefined;
    const holder = () => {
      const person = this.#organization.snapshot.people.get(session.person);
      return person?.sessionStamp === session.stamp ? person : undefined;
    };
    // They may have joined a moment ago, on another replica.
    if (!holder()) await this.#organization.catchUp();
    return holder();
  }

  async close(token: string): Promise<void> {
    await this.#sessions.deleteOne({ _id: hashToken(token) });
  }
}
