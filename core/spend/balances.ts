import { type Account, type Charge, periodEnd, type Shortfall, type Spent } from './model.ts';

/** One account's month. It keeps every day, so that a cap of either period is true at once. */
export interface Sheet {
  _id: string;
  /** Micros by day of the month. */
  days: Record<number, number>;
}

export function sheetId({ kind, name, createdAt }: Account, at: Date): string {
  return `${kind}/${name}/${createdAt}/${at.getUTCFullYear()}-${at.getUTCMonth() + 1}`;
}

/** The arithmetic of spend, on sheets in memory. */
export class Balances {
  readonly #sheets: Map<string, Sheet>;

  constructor(sheets: Sheet[] = []) {
    this.#sheets = new Map(sheets.map((sheet) => [sheet._id, sheet]));
  }

  get sheets(): Sheet[] {
    return [...this.#sheets.values()];
  }

  spent(account: Account, at: Date): Spent {
    const days = this.#sheets.get(sheetId(account, at))?.days ?? {};
    return {
      day: days[at.getUTCDate()] ?? 0,
      month: Object.values(days).reduce((sum, micros) => sum + micros, 0),
    };
  }

  add({ accounts, at, micros }: Charge): void {
    const day = at.getUTCDate();
    for (const account of accounts) {
      const _id = sheetId(account, at);
      const sheet = this.#sheets.get(_id) ?? { _id, days: {} };
      sheet.days[day] = (sheet.days[day] ?? 0) + micros;
      this.#sheets.set(_id, sheet);
    }
  }

  /** Adds the charge if every cap has room. Of two that have none, names the later to reset. */
  admit(charge: Charge): Shortfall | undefined {
    let shortfall: Shortfall | undefined;
    for (const account of charge.accounts) {
      const { cap } = account;
      if (!cap || this.spent(account, charge.at)[cap.per] + charge.micros <= cap.micros) continue;
      const resetsAt = periodEnd(cap.per, charge.at);
      if (!shortfall || resetsAt > shortfall.resetsAt)
        shortfall = { account, per: cap.per, resetsAt };
    }
    if (!shortfall) this.add(charge);
    return shortfall;
  }
}
