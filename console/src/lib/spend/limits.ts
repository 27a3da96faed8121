import type { Agent, Reply } from '../api/types.ts';
import { count } from '../format.ts';

export type SpendCap = NonNullable<Agent['spend_cap']>;
export type RateLimit = NonNullable<Agent['rate_limit']>;
export type Standing = Omit<Reply<'GET /api/spend/teams/{id}'>, 'id' | 'name'>;

export const MICROS = 1_000_000;

export const PERIODS: Record<SpendCap['per'], { label: string; current: string }> = {
  day: { label: 'Day', current: 'today' },
  month: { label: 'Month', current: 'this month' },
};

const UNITS = new Map([
  [1, 'a second'],
  [60, 'a minute'],
  [3_600, 'an hour'],
  [86_400, 'a day'],
]);

/** As in "600 calls a minute". */
export function rate({ calls, per_seconds: seconds }: RateLimit): string {
  return `${count(calls, 'call')} ${UNITS.get(seconds) ?? `in ${seconds.toLocaleString('en')} s`}`;
}
