import { BINS, NO_BIN, percentileMs } from './bins.ts';
import type { Result, Rows } from './sheet.ts';

export const TROUBLES = ['error', 'refusal'] as const;
export type Trouble = (typeof TROUBLES)[number];

export interface Percentiles {
  p50: number;
  p95: number;
  p99: number;
}

/** A call to a server that is down is `rejected`, since it was never sent, but nobody refused it. */
export function troubleOf({ outcome, errorCode = '' }: Result): Trouble | undefined {
  if (outcome === 'failed' || outcome === 'unknown') return 'error';
  if (outcome !== 'rejected') return undefined;
  return /^(?:upstream|gateway)_/.test(errorCode) ? 'error' : 'refusal';
}

/** The sum of any rows. */
export class Tally {
  calls = 0;
  errors = 0;
  refusals = 0;
  costMicros = 0;
  readonly #latencies = new Float64Array(BINS);
  readonly #waits = new Float64Array(BINS);

  add({ calls, costMicros, latencyBin, waitBin }: Rows, trouble: Trouble | undefined): void {
    this.calls += calls;
    this.costMicros += costMicros;
    if (trouble === 'error') this.errors += calls;
    else if (trouble === 'refusal') this.refusals += calls;
    this.#latencies[latencyBin] = (this.#latencies[latencyBin] ?? 0) + calls;
    if (waitBin !== NO_BIN) this.#waits[waitBin] = (this.#waits[waitBin] ?? 0) + calls;
  }

  addTally(other: Tally): void {
    this.calls += other.calls;
    this.errors += other.errors;
    this.refusals += other.refusals;
    this.costMicros += other.costMicros;
    this.#latencies.set(this.#latencies.map((count, bin) => count + (other.#latencies[bin] ?? 0)));
    this.#waits.set(this.#waits.map((count, bin) => count + (other.#waits[bin] ?? 0)));
  }

  get latencyMs(): Percentiles | undefined {
    return percentilesOf(this.#latencies);
  }

  get approvalWaitMs(): Percentiles | undefined {
    return percentilesOf(this.#waits);
  }
}

function percentilesOf(bins: Float64Array): Percentiles | undefined {
  const [p50, p95, p99] = [0.5, 0.95, 0.99].map((fraction) => percentileMs(bins, fraction));
  return p50 && p95 && p99 ? { p50, p95, p99 } : undefined;
}
