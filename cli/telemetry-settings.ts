import { z } from 'zod';

const address = z.url({ protocol: /^https?$/, error: 'an http or https address' }).optional();
const exporter = z.string().default('otlp');
const amount = z.coerce.number({ error: 'a whole number above 0' }).int().min(1).optional();

/** The exporters read the standard's other settings themselves: headers, time-outs, certificates. */
export const TELEMETRY_SETTINGS = {
  SLUICE_TEMPORAL_UI_URL: address,
  OTEL_SDK_DISABLED: z.stringbool({ error: 'true or false' }).default(false),
  OTEL_EXPORTER_OTLP_ENDPOINT: address,
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: address,
  OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: address,
  OTEL_EXPORTER_OTLP_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: z.string().optional(),
  OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: z.string().optional(),
  OTEL_TRACES_EXPORTER: exporter,
  OTEL_LOGS_EXPORTER: exporter,
  OTEL_TRACES_SAMPLER: z.string().default('parentbased_always_on'),
  OTEL_TRACES_SAMPLER_ARG: z.string().default('1'),
  OTEL_BSP_SCHEDULE_DELAY: amount,
  OTEL_BSP_MAX_QUEUE_SIZE: amount,
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: amount,
};
