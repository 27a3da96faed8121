export const SPEND_PERIODS = ['day', 'month'] as const;

/** Calendar days and months, in UTC. */
export type SpendPeriod = (typeof SPEND_PERIODS)[number];

export interface SpendCap {
  /** Millionths of the currency that prices are given in. */
  micros: number;
  per: SpendPeriod;
}

/** Whose spend is counted. A new key or a new cap starts nothing afresh. */
export interface Account {
  kind: 'team' | 'agent';
  name: string;
  /** Tells it from a deleted one of the same name. An agent's uid would change with its key. */
  createdAt: string;
  cap?: SpendCap;
}

/** An amount to count against all of its accounts, or against none. */
export interface Charge {
  accounts: Account[];
  at: Date;
  /** Below zero, it gives back. */
  micros: number;
}

/** The cap that had no room for a charge. */
export interface Shortfall {
  account: Account;
  per: SpendPeriod;
  resetsAt: Date;
}

export type Spent = Record<SpendPeriod, number>;

export function periodEnd(per: SpendPeriod, at: Date): Date {
  const [year, month, day] = [at.getUTCFullYear(), at.getUTCMonth(), at.getUTCDate()];
  return new Date(per === 'day' ? Date.UTC(year, month, day + 1) : Date.UTC(year, month + 1));
}
