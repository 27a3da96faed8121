import type { z } from 'zod';
import type { LocalPackage } from '../../core/connectors/model.ts';
import type { SandboxFault, SandboxStatus, Traces } from '../../core/sandbox/model.ts';
import { entryAllowing, standingRefusals } from '../../core/sandbox/refusals.ts';
import type { localPackage } from '../contract/local-package.ts';
import type * as contract from '../contract/sandbox.ts';

function tracesView(
  { output = [], refusals = [] }: Partial<Traces>,
  egress: string[] = [],
): z.output<typeof contract.traces> {
  return {
    output,
    refusals: standingRefusals(refusals, egress).map((refusal) => ({
      host: refusal.host,
      port: refusal.port ?? null,
      reason: refusal.reason,
      count: refusal.count,
      last_at: refusal.lastAt.toISOString(),
      allow: entryAllowing(refusal) ?? null,
    })),
  };
}

export function faultView(fault: SandboxFault): z.output<typeof contract.sandboxFault> {
  return { code: fault.code, ...tracesView(fault) };
}

export function sandboxView(
  status: Omit<SandboxStatus, '_id'>,
  egress?: string[],
): z.output<typeof contract.sandbox> {
  const { state, stage, failure, startedAt, retryAt } = status;
  return {
    state,
    stage: (state === 'starting' && stage) || null,
    driver: status.driver ?? null,
    started_at: (state === 'running' && startedAt?.toISOString()) || null,
    failure: failure ? { ...failure, at: failure.at.toISOString() } : null,
    retry_at: (state === 'failed' && retryAt?.toISOString()) || null,
    ...tracesView(status, egress),
  };
}

export function localPackageView(stdio: LocalPackage): z.output<typeof localPackage> {
  return {
    runner: stdio.runner,
    package: stdio.package,
    entry: stdio.entry ?? null,
    args: stdio.args,
    env: stdio.env.map((variable) =>
      'secret' in variable
        ? { name: variable.name, value: variable.secret, secret: true }
        : { ...variable, secret: false },
    ),
    egress: stdio.egress,
    idle_stop_s: stdio.idleStopSeconds ?? null,
  };
}
