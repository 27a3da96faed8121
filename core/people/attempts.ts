import { RateLimiterMongo, RateLimiterRes } from 'rate-limiter-flexible';
import { Problem } from '../problem.ts';
import type { Database } from '../storage/database.ts';
import { hashToken } from '../vault/tokens.ts';
import type { Person } from './model.ts';
import { isPasswordOf } from './passwords.ts';

export interface Attempt {
  email: string;
  /** Where it came from. */
  address: string;
  /** Whether it came from a browser that has signed in to this account before. */
  isKnownBrowser: boolean;
}

type KeyOf = (attempt: Attempt) => string;

/**
 * Each is counted only if those before it allow the attempt, so one address can neither fill the
 * collection nor use up an account's allowance.
 */
const LIMITS: { points: number; duration: number; keyOf: KeyOf; isKnownBrowser?: true }[] = [
  { points: 100, duration: 300, keyOf: ({ address }) => address },
  { points: 10, duration: 300, keyOf: ({ address, email }) => `${address} ${email}` },
  { points: 50, duration: 900, keyOf: ({ email }) => email },
  // Strangers can use up all the others, and must not lock anybody out by that.
  { points: 10, duration: 300, keyOf: ({ email }) => email, isKnownBrowser: true },
];

/** Counts wrong passwords in MongoDB, so that the limits hold across replicas. */
export class SignInAttempts {
  readonly #limits: { limiter: RateLimiterMongo; keyOf: KeyOf; isKnownBrowser: boolean }[];

  constructor(database: Database) {
    this.#limits = LIMITS.map(({ keyOf, isKnownBrowser = false, ...limit }, index) => ({
      isKnownBrowser,
      keyOf: (attempt) => hashToken(keyOf(attempt)),
      limiter: new RateLimiterMongo({
        ...limit,
        storeClient: database,
        tableName: 'sign_in_attempts',
        keyPrefix: String(index),
      }),
    }));
  }

  /** Counted before it is checked and given back if right, so guesses sent at once all count. */
  async isRight(person: Person | undefined, password: string, attempt: Attempt): Promise<boolean> {
    const limits = this.#limits.filter((limit) => limit.isKnownBrowser === attempt.isKnownBrowser);
    for (const { limiter, keyOf } of limits) await limiter.consume(keyOf(attempt)).catch(refuse);
    if (!(await isPasswordOf(person, password))) return false;
    await Promise.all(limits.map(({ limiter, keyOf }) => limiter.reward(keyOf(attempt))));
    return true;
  }
}

function refuse(refusal: unknown): never {
  if (!(refusal instanceof RateLimiterRes)) throw refusal;
  const minutes = Math.max(1, Math.ceil(refusal.msBeforeNext / 60_000));
  throw new Problem(
    429,
    'too_many_attempts',
    `Too many wrong passwords. Try again in ${minutes === 1 ? 'a minute' : `${minutes} minutes`}.`,
  );
}
