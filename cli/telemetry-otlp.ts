import { setTimeout as sleep } from 'node:timers/promises';
import { SeverityNumber } from '@opentelemetry/api';
import { ExportResultCode, setGlobalErrorHandler } from '@opentelemetry/core';
import { OTLPLogExporter } from '@opentelemetry/exporter-logs-otlp-http';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import {
  defaultResource,
  detectResources,
  envDetector,
  type Resource,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { LoggerProvider, type ReadableLogRecord } from '@opentelemetry/sdk-logs';
import {
  BatchSpanProcessor,
  ParentBasedSampler,
  type Sampler,
  TraceIdRatioBasedSampler,
  TracerProvider,
} from '@opentelemetry/sdk-trace';
import { troubleOf } from '../core/observe/tally.ts';
import { StartupError } from '../core/problem.ts';
import { SLUICE_INFO } from '../core/protocol/messages.ts';
import type { Services } from '../core/services.ts';
import { attributesOf } from '../core/telemetry/attributes.ts';
import { RecordStream } from '../core/telemetry/record-stream.ts';
import { Tracing } from '../core/telemetry/tracing.ts';
import type { Settings } from './settings.ts';

const LAST_SPANS_MS = 2_000;
const WARN_EVERY_MS = 60_000;

/** @returns the function that sends the last spans */
export function startTracing(services: Services, settings: Settings): () => Promise<void> {
  const { log, telemetry } = services;
  let warnedAt = 0;
  setGlobalErrorHandler((err) => {
    if (Date.now() - warnedAt < WARN_EVERY_MS) return;
    warnedAt = Date.now();
    log.warn({ err }, 'Spans are not reaching the collector, and are dropped');
  });
  const batches = new BatchSpanProcessor({
    exporter: new OTLPTraceExporter(),
    scheduledDelayMillis: settings.OTEL_BSP_SCHEDULE_DELAY,
    maxQueueSize: settings.OTEL_BSP_MAX_QUEUE_SIZE,
    maxExportBatchSize: settings.OTEL_BSP_MAX_EXPORT_BATCH_SIZE,
  });
  const provider = new TracerProvider({
    resource: resourceOf(services),
    sampler: samplerOf(settings),
    spanProcessors: [batches],
  });
  const tracing = new Tracing(provider.getTracer('sluice', SLUICE_INFO.version));
  telemetry.watchers.push(tracing);
  telemetry.joinTrace = (headers, serve) => tracing.join(headers, serve);
  return () =>
    Promise.race([
      provider.shutdown().catch(() => {}),
      sleep(LAST_SPANS_MS, undefined, { ref: false }),
    ]);
}

export function streamRecords(services: Services): void {
  const exporter = new OTLPLogExporter();
  // The stream must know whether a batch arrived, which the SDK's own processors do not tell.
  const emitted: ReadableLogRecord[] = [];
  const done = () => Promise.resolve();
  const logger = new LoggerProvider({
    resource: resourceOf(services),
    processors: [{ onEmit: (entry) => void emitted.push(entry), forceFlush: done, shutdown: done }],
  }).getLogger('sluice', SLUICE_INFO.version);

  void new RecordStream(services, (records) => {
    for (const record of records) {
      logger.emit({
        eventName: 'sluice.request',
        timestamp: record.at,
        severityNumber: troubleOf(record) ? SeverityNumber.WARN : SeverityNumber.INFO,
        body: `${record.agent} ${record.method} ${record.outcome}`,
        attributes: attributesOf(record),
      });
    }
    return new Promise((resolve, reject) =>
      exporter.export(emitted.splice(0), ({ code, error }) =>
        code === ExportResultCode.SUCCESS ? resolve() : reject(error),
      ),
    );
  }).run();
}

function resourceOf({ presence }: Services): Resource {
  const own = resourceFromAttributes({
    'service.name': 'sluice',
    'service.version': SLUICE_INFO.version,
    'service.instance.id': presence.processId,
  });
  return defaultResource()
    .merge(own)
    .merge(detectResources({ detectors: [envDetector] }));
}

function samplerOf(settings: Settings): Sampler {
  const name = settings.OTEL_TRACES_SAMPLER.toLowerCase();
  const rootName = name.replace(/^parentbased_/, '');
  const ratio = new Map([
    ['always_on', 1],
    ['always_off', 0],
    ['traceidratio', Number(settings.OTEL_TRACES_SAMPLER_ARG)],
  ]).get(rootName);
  if (ratio === undefined) {
    throw new StartupError(
      'OTEL_TRACES_SAMPLER must be always_on, always_off or traceidratio, with or without parentbased_ before it.',
    );
  }
  if (!(ratio >= 0 && ratio <= 1))
    throw new StartupError('OTEL_TRACES_SAMPLER_ARG must be a number from 0 to 1.');
  const root = new TraceIdRatioBasedSampler(ratio);
  return name === rootName ? root : new ParentBasedSampler({ root });
}
