import { keepRollingUp } from '../core/observe/roll-up.ts';
import type { Role } from '../core/organization/presence.ts';
import { StartupError } from '../core/problem.ts';
import type { Services } from '../core/services.ts';
import type { Telemetry } from '../core/telemetry/telemetry.ts';
import {
  approvalWorkflowId,
  checkWorkflowId,
  renewalWorkflowId,
  sandboxWorkflowId,
} from '../workflows/names.ts';
import type { Settings } from './settings.ts';

interface Process {
  role: Role;
  embeddedTemporalUi: string | undefined;
}

/** Switches on what the settings ask for. A package is loaded only for what is on. */
export async function startTelemetry(
  services: Services,
  settings: Settings,
  { role, embeddedTemporalUi }: Process,
  stack: AsyncDisposableStack,
): Promise<void> {
  const { telemetry } = services;
  const temporalUi = settings.SLUICE_TEMPORAL_UI_URL ?? embeddedTemporalUi;
  if (temporalUi) telemetry.workflowPages = pagesIn(temporalUi, settings.TEMPORAL_NAMESPACE);

  const token = settings.SLUICE_METRICS_TOKEN;
  if (token) {
    const { Metrics } = await import('../core/telemetry/metrics.ts');
    const metrics = new Metrics(services);
    const { registry } = metrics;
    telemetry.watchers.push(metrics);
    telemetry.metrics = {
      token,
      contentType: registry.contentType,
      text: () => registry.metrics(),
    };
  }
  if (isExported(settings, 'TRACES')) {
    const { startTracing } = await import('./telemetry-otlp.ts');
    stack.defer(startTracing(services, settings));
  }
  if (role === 'api') return;
  if (isExported(settings, 'LOGS')) (await import('./telemetry-otlp.ts')).streamRecords(services);
  void keepRollingUp(services);
}

function isExported(settings: Settings, signal: 'TRACES' | 'LOGS'): boolean {
  const endpoint =
    settings[`OTEL_EXPORTER_OTLP_${signal}_ENDPOINT`] ?? settings.OTEL_EXPORTER_OTLP_ENDPOINT;
  const isChosen = /\botlp\b/i.test(settings[`OTEL_${signal}_EXPORTER`]);
  if (settings.OTEL_SDK_DISABLED || !endpoint || !isChosen) return false;
  const protocol =
    settings[`OTEL_EXPORTER_OTLP_${signal}_PROTOCOL`] ?? settings.OTEL_EXPORTER_OTLP_PROTOCOL;
  if (protocol !== 'grpc') return true;
  throw new StartupError(
    "Sluice sends OTLP over HTTP, not gRPC: set OTEL_EXPORTER_OTLP_PROTOCOL to http/json, and the endpoint to the collector's HTTP port, usually 4318.",
  );
}

function pagesIn(temporalUi: string, namespace: string): Telemetry['workflowPages'] {
  const workflows = `${temporalUi.replace(/\/$/, '')}/namespaces/${encodeURIComponent(namespace)}/workflows`;
  return {
    approval: (id) => `${workflows}/${encodeURIComponent(approvalWorkflowId(id))}`,
    connector: (name) => {
      const query = [
        `WorkflowId=${JSON.stringify(checkWorkflowId(name))}`,
        `WorkflowId=${JSON.stringify(sandboxWorkflowId(name))}`,
        `WorkflowId STARTS_WITH ${JSON.stringify(renewalWorkflowId(name, ''))}`,
      ].join(' OR ');
      return `${workflows}?query=${encodeURIComponent(query)}`;
    },
  };
}
