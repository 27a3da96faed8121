import type { ClientSession } from 'mongoose';
import type { CallRecord } from '../records/model.ts';
import type { Foundation } from '../services.ts';
import { Batcher } from '../storage/batcher.ts';
import { inTransaction } from '../storage/database.ts';
import type { Balances } from './balances.ts';
import { Ledger } from './ledger.ts';
import type { Account, Charge, Shortfall } from './model.ts';

/** Sooner than the batcher does, so that no call is charged after it was refused for being late. */
const GIVE_UP_MS = 5_000;

interface Reservation {
  charge: Charge;
  intent?: CallRecord;
}

/** Holds spend to its caps, exactly, across all processes. */
export class Spend {
  readonly #ledger: Ledger;
  readonly #reservations: Batcher<Reservation, Shortfall | undefined>;

  constructor({ database, recorder }: Foundation) {
    this.#ledger = new Ledger(database);
    this.#reservations = new Batcher((reservations) => {
      const charges = reservations.map(({ charge }) => charge);
      const deadline = AbortSignal.timeout(GIVE_UP_MS);
      return inTransaction(database, async (session) => {
        deadline.throwIfAborted();
        const shortfalls = await this.#ledger.post(session, charges);
        const admitted = reservations.filter((_, position) => !shortfalls[position]);
        const intents = admitted.flatMap(({ intent }) => intent ?? []);
        if (intents.length > 0) await recorder.addIn(session, intents);
        deadline.throwIfAborted();
        return shortfalls;
      });
    });
  }

  /** Counts the charge if its caps have room. An intent is stored with it or not at all. */
  reserve(charge: Charge, intent?: CallRecord): Promise<Shortfall | undefined> {
    return this.#reservations.submit({ charge, intent });
  }

  /** The same, as the first step of a transaction that has more to decide. */
  async reserveIn(session: ClientSession, charge: Charge): Promise<Shortfall | undefined> {
    const [shortfall] = await this.#ledger.post(session, [charge]);
    return shortfall;
  }

  /** Undoes `reserveIn`. */
  async releaseIn(session: ClientSession, reserved: Charge): Promise<void> {
    await this.reserveIn(session, uncapped({ ...reserved, micros: -reserved.micros }));
  }

  /** Corrects a reserved charge to what was really spent, on the day that it was reserved. */
  async settle(reserved: Charge, micros: number): Promise<void> {
    await this.count({ ...reserved, micros: micros - reserved.micros });
  }

  /** What has been spent is counted whatever a cap says. */
  async count(charge: Charge, record?: CallRecord): Promise<void> {
    await this.reserve(uncapped(charge), record);
  }

  balances(accounts: Account[], at: Date): Promise<Balances> {
    return this.#ledger.balances(accounts, at);
  }
}

function uncapped(charge: Charge): Charge {
  return {
    ...charge,
    accounts: charge.accounts.map((account) => ({ ...account, cap: undefined })),
  };
}
