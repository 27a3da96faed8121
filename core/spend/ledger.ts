import type { ClientSession, mongo } from 'mongoose';
import type { Database } from '../storage/database.ts';
import { Balances, type Sheet, sheetId } from './balances.ts';
import type { Account, Charge, Shortfall } from './model.ts';

const COLLECTION = 'spend';

/** What every team and agent has spent, in MongoDB. */
export class Ledger {
  readonly #sheets: mongo.Collection<Sheet>;

  constructor(database: Database) {
    this.#sheets = database.getClient().db(database.name).collection(COLLECTION);
  }

  balances(accounts: Account[], at: Date): Promise<Balances> {
    return this.#read(accounts.map((account) => sheetId(account, at)));
  }

  /**
   * Counts, in order, the charges that their caps have room for. Call this first in its
   * transaction: it writes before it reads, because a transaction that reads first loses to every
   * commit in between, and on a busy team would never get its turn.
   */
  async post(session: ClientSession, charges: Charge[]): Promise<(Shortfall | undefined)[]> {
    const ids = await this.#add(session, charges);
    if (!charges.some(isCapped)) return charges.map(() => undefined);

    const balances = await this.#read(ids, session);
    for (const charge of charges) balances.add(reversal(charge));
    const shortfalls = charges.map((charge) => balances.admit(charge));
    const refused = charges.filter((_, position) => shortfalls[position]);
    if (refused.length > 0) await this.#add(session, refused.map(reversal));
    return shortfalls;
  }

  async #read(ids: string[], session?: ClientSession): Promise<Balances> {
    return new Balances(await this.#sheets.find({ _id: { $in: ids } }, { session }).toArray());
  }

  /** @returns the ids of the sheets that it wrote */
  async #add(session: ClientSession, charges: Charge[]): Promise<string[]> {
    const sums = new Balances();
    for (const charge of charges) sums.add(charge);
    const { sheets } = sums;
    const updates = sheets.map(({ _id, days }) => {
      const $inc = Object.fromEntries(
        Object.entries(days).map(([day, micros]) => [`days.${day}`, micros]),
      );
      return { updateOne: { filter: { _id }, update: { $inc }, upsert: true } };
    });
    await this.#sheets.bulkWrite(updates, { session });
    return sheets.map(({ _id }) => _id);
  }
}

function isCapped({ accounts }: Charge): boolean {
  return accounts.some((account) => account.cap);
}

function reversal(charge: Charge): Charge {
  return { ...charge, micros: -charge.micros };
}
