// What the overview shows of the API's figures, and in which words.
import type { Query, Reply } from '../api/types.ts';
import { cost, duration } from '../format.ts';
import type { Tone } from '../ui/types.ts';

export type Overview = Reply<'GET /api/overview'>;
export type Figures = Overview['total'];
export type Dimension = NonNullable<Query<'GET /api/overview'>['by']>;
export type Order = NonNullable<Query<'GET /api/overview'>['order']>;

interface Series {
  label: string;
  tone: Tone;
  of: (figures: Figures) => number | null;
}

export interface Measure {
  label: string;
  format: (value: number) => string;
  /** Amounts are bars, and durations are lines. */
  kind: 'amount' | 'duration';
  /** The first is the one that stands for the measure. */
  series: [Series, ...Series[]];
}

const whole = (value: number) => value.toLocaleString('en');
const span = (ms: number) => (ms < 10 ? `${Number(ms.toFixed(1))} ms` : duration(ms));

function amount(label: string, tone: Tone, of: Series['of'], format = whole): Measure {
  return { label, format, kind: 'amount', series: [{ label, tone, of }] };
}

export const MEASURES: Record<Order, Measure> = {
  calls: amount('Calls', 'accent', (figures) => figures.calls),
  errors: amount('Errors', 'danger', (figures) => figures.errors),
  refusals: amount('Refusals', 'warning', (figures) => figures.refusals),
  latency: {
    label: 'Latency',
    format: span,
    kind: 'duration',
    series: [
      { label: 'p95', tone: 'accent', of: ({ latency_ms: ms }) => ms?.p95 ?? null },
      { label: 'median', tone: 'neutral', of: ({ latency_ms: ms }) => ms?.p50 ?? null },
    ],
  },
  approval_wait: {
    label: 'Approval wait',
    format: span,
    kind: 'duration',
    series: [
      { label: 'median', tone: 'accent', of: ({ approval_wait_ms: ms }) => ms?.p50 ?? null },
      { label: 'p95', tone: 'neutral', of: ({ approval_wait_ms: ms }) => ms?.p95 ?? null },
    ],
  },
  cost: amount('Spend', 'success', (figures) => figures.cost_micros, cost),
};

export const ORDERS = Object.keys(MEASURES) as Order[];

export const DIMENSIONS: Record<Dimension, { label: string }> = {
  connector: { label: 'Connector' },
  resource: { label: 'Tool' },
  team: { label: 'Team' },
  agent: { label: 'Agent' },
};

export function shown(measure: Measure, figures: Figures, series = measure.series[0]): string {
  const value = series.of(figures);
  return value === null ? '–' : measure.format(value);
}

export function nameOf(group: string): string {
  return group === '*' ? 'Other names' : group.replace(/^tool:/, '') || 'No tool';
}

/** A step of a day is a day in UTC, which local hours would misname. */
export function stepName(at: string, stepSeconds: number): string {
  return new Date(at).toLocaleString(undefined, {
    month: 'short',
    day: 'numeric',
    ...(stepSeconds < 86_400 ? { hour: 'numeric', minute: '2-digit' } : { timeZone: 'UTC' }),
  });
}
