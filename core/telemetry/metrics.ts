import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from '@prometheus-io/client';
import { connectorOf, modelResource } from '../access/resources.ts';
import type { Call } from '../calls/call.ts';
import type { Ending } from '../calls/ending.ts';
import { unreadiness } from '../calls/readiness.ts';
import { PROGRESS_ID } from '../observe/rollups.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import { within } from '../storage/database.ts';
import type { CallWatcher } from './telemetry.ts';

const SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
/** A scrape matters most when MongoDB is away, so it does not wait for it. */
const READ_TIMEOUT_MS = 2_000;

/** Every label comes from a closed set or from what admins configured, never from a caller. */
export class Metrics implements CallWatcher {
  readonly registry = new Registry();
  readonly #services: Services;
  #inFlight = 0;

  readonly #calls = new Counter({
    name: 'sluice_calls_total',
    help: 'Calls and model rounds that ended in this process.',
    labelNames: ['door', 'connector', 'outcome', 'code'] as const,
    registers: [this.registry],
  });
  readonly #durations = new Histogram({
    name: 'sluice_call_duration_seconds',
    help: 'The time that dispatched calls spent in Sluice and the server.',
    labelNames: ['connector'] as const,
    buckets: SECONDS,
    registers: [this.registry],
  });
  readonly #spend = new Counter({
    name: 'sluice_spend_micros_total',
    help: 'What calls were charged, in millionths of a dollar.',
    labelNames: ['team'] as const,
    registers: [this.registry],
  });

  constructor(services: Services) {
    this.#services = services;
    const { database, recorder, rollups } = services;
    collectDefaultMetrics({ register: this.registry });
    this.#gauge('records_writable', '0 while records cannot be written.', () =>
      Number(recorder.isWritable),
    );
    this.#gauge('ready', '1 while this process serves calls.', () =>
      Number(!services.stopping.aborted && unreadiness(services) === undefined),
    );
    this.#gauge('calls_in_flight', 'Calls that have not ended.', () => this.#inFlight);
    this.#gauge('approvals_pending', 'Approvals that wait for a person, in all processes.', () =>
      database.collection('approvals').countDocuments({ status: 'pending' }),
    );
    this.#gauge(
      'rollup_lag_seconds',
      'The age of the records that charts count afresh.',
      async () => {
        const progress = await rollups.progress.findOne({ _id: PROGRESS_ID });
        return progress ? (Date.now() - progress.until) / 1_000 : Number.NaN;
      },
    );
  }

  async around(call: Call, run: () => Promise<Ending>): Promise<Ending> {
    this.#inFlight++;
    const ending = await run();
    this.#inFlight--;
    // The process that dispatches an approved call counts how it ended.
    const hasAsked = call.recordState === 'with approval' && !call.request.approval;
    this.#count(
      hasAsked
        ? { ...call.record, outcome: 'pending', errorCode: 'approval_pending' }
        : call.recordOf(ending),
    );
    return ending;
  }

  roundEnded(record: CallRecord): void {
    this.#count(record);
  }

  #count({ door, resource, team, outcome, errorCode, durationMs, costMicros }: CallRecord): void {
    const connector = this.#labelOf(resource);
    this.#calls.inc({ door, connector, outcome, code: errorCode ?? '' });
    if (outcome === 'rejected' || outcome === 'pending') return;
    if (durationMs !== undefined) this.#durations.observe({ connector }, durationMs / 1_000);
    if (costMicros) this.#spend.inc({ team }, costMicros);
  }

  #labelOf(resource: string): string {
    const { connectors, models } = this.#services.organization.snapshot;
    const name = connectorOf(resource);
    if (name === undefined)
      return models.get(resource.slice(modelResource('').length)) ? resource : '(unknown)';
    const connector = connectors.get(name);
    if (!connector) return '(unknown)';
    return connector.scope.kind === 'personal' ? '(personal)' : name;
  }

  #gauge(name: string, help: string, read: () => number | Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name: `sluice_${name}`,
      help,
      registers: [this.registry],
      collect: async () =>
        gauge.set(await within(READ_TIMEOUT_MS, Promise.try(read)).catch(() => Number.NaN)),
    });
  }
}
