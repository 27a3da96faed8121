import { hash, verify } from '@node-rs/argon2';
import { type Model, Schema } from 'mongoose';
import { RateLimiterMongo, RateLimiterRes } from 'rate-limiter-flexible';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import type { Database } from '../storage/database.ts';
import { hashToken, newToken } from '../vault/tokens.ts';
import type { Person } from './model.ts';

export const SESSION_MS = 7 * 24 * 3_600_000;

interface StoredSession {
  _id: string;
  person: string;
  expiresAt: Date;
}

const sessionSchema = new Schema<StoredSession>({
  _id: String,
  person: String,
  expiresAt: { type: Date, expires: 0 },
});

/** People signed in to the console. Only a hash of each cookie is stored. */
export class Sessions {
  readonly #sessions: Model<StoredSession>;
  readonly #snapshot: Snapshot;
  readonly #attempts: RateLimiterMongo;
  #decoyHash: Promise<string> | undefined;

  constructor(database: Database, snapshot: Snapshot) {
    this.#sessions = database.model('Session', sessionSchema, 'sessions');
    this.#snapshot = snapshot;
    this.#attempts = new RateLimiterMongo({
      storeClient: database,
      tableName: 'sign_in_attempts',
      points: 10,
      duration: 300,
    });
  }

  /** @returns the person, if the password is theirs */
  async checkPassword(email: string, password: string, address: string): Promise<Person> {
    const attempt = hashToken(`${address} ${email}`);
    await this.#attempts.consume(attempt).catch((refusal: unknown) => {
      if (!(refusal instanceof RateLimiterRes)) throw refusal;
      throw new Problem(
        429,
        'too_many_attempts',
        'Too many wrong passwords. Try again in five minutes.',
      );
    });
    const person = this.#snapshot.peopleByEmail.one(email);
    // An unknown address takes as long as a wrong password.
    const passwordHash = person?.passwordHash ?? (await (this.#decoyHash ??= hash(newToken())));
    if (!(await verify(passwordHash, password.normalize())) || !person) {
      throw new Problem(401, 'bad_credentials', 'The e-mail address or the password is wrong.');
    }
    await this.#attempts.delete(attempt);
    return person;
  }

  /** @returns the cookie's value */
  async open(person: Person): Promise<string> {
    const token = newToken();
    await this.#sessions.create({
      _id: hashToken(token),
      person: person.id,
      expiresAt: new Date(Date.now() + SESSION_MS),
    });
    return token;
  }

  async personOf(token: string): Promise<Person | undefined> {
    const session = await this.#sessions
      .findOne({ _id: hashToken(token), expiresAt: { $gt: new Date() } })
      .lean();
    return session ? this.#snapshot.people.get(session.person) : undefined;
  }

  async close(token: string): Promise<void> {
    await this.#sessions.deleteOne({ _id: hashToken(token) });
  }
}
