export const SPEND_PERIODS = ['day', 'month'] as const;

export interface SpendCap {
  micros: number;
  per: (typeof SPEND_PERIODS)[number];
}
