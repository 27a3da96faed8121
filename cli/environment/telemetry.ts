import { z } from 'zod';
import { address, longSecret, setting, text } from './values.ts';

const exporter = z.string().default('otlp');
const amount = z.coerce.number({ error: 'a whole number above 0' }).int().min(1).optional();

/** The exporters read the standard's other settings themselves: headers, time-outs, certificates. */
export const TELEMETRY_SETTINGS = {
  SLUICE_METRICS_TOKEN: setting(longSecret, 'Turns `/metrics` on, and opens it'),
  SLUICE_TEMPORAL_UI_URL: setting(
    address,
    'For [links to workflows](observe.md#temporal-ui)',
    'The embedded one',
  ),
  OTEL_EXPORTER_OTLP_ENDPOINT: setting(
    address,
    "A [collector's](observe.md#opentelemetry) HTTP port",
  ),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: setting(address, 'The full address for traces'),
  OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: setting(address, 'The full address for records'),
  OTEL_EXPORTER_OTLP_PROTOCOL: setting(text, 'Sluice sends `http/json`, and refuses `grpc`'),
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: setting(text, 'The same, for traces'),
  OTEL_EXPORTER_OTLP_LOGS_PROTOCOL: setting(text, 'The same, for records'),
  OTEL_TRACES_EXPORTER: setting(exporter, '`none` turns traces off'),
  OTEL_LOGS_EXPORTER: setting(exporter, '`none` turns records off'),
  OTEL_SDK_DISABLED: setting(
    z.stringbool({ error: 'true or false' }).default(false),
    '`true` turns both off',
    '`false`',
  ),
  OTEL_TRACES_SAMPLER: setting(
    z.string().default('parentbased_always_on'),
    '`always_on`, `always_off` or `traceidratio`, each also with `parentbased_`',
  ),
  OTEL_TRACES_SAMPLER_ARG: setting(z.string().default('1'), 'The share that `traceidratio` takes'),
  OTEL_BSP_SCHEDULE_DELAY: setting(amount, 'Milliseconds between exports of spans', '`5000`'),
  OTEL_BSP_MAX_QUEUE_SIZE: setting(amount, 'The most spans that wait', '`2048`'),
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: setting(amount, 'The most spans in one export', '`512`'),
};
