import type { z } from 'zod';
import { Overview } from '../../core/observe/overview.ts';
import { HOUR } from '../../core/observe/periods.ts';
import { type Tally, TROUBLES } from '../../core/observe/tally.ts';
import { Problem } from '../../core/problem.ts';
import type * as contract from '../contract/observe.ts';
import type { Handlers } from './handler.ts';
import { filterOf } from './requests.ts';

const MOST_GROUPS = 50;
const MOST_CAUSES = 10;

const RANKS: Record<z.output<typeof contract.order>, (tally: Tally) => number> = {
  errors: (tally) => tally.errors,
  calls: (tally) => tally.calls,
  refusals: (tally) => tally.refusals,
  latency: (tally) => tally.latencyMs?.p95 ?? 0,
  approval_wait: (tally) => tally.approvalWaitMs?.p50 ?? 0,
  cost: (tally) => tally.costMicros,
};

function figuresOf(tally: Tally): z.output<typeof contract.figures> {
  return {
    calls: tally.calls,
    errors: tally.errors,
    refusals: tally.refusals,
    cost_micros: tally.costMicros,
    latency_ms: tally.latencyMs ?? null,
    approval_wait_ms: tally.approvalWaitMs ?? null,
  };
}

export const observeHandlers: Handlers<typeof contract.observeRoutes> = {
  'GET /api/overview': async ({ query, principal, services }) => {
    const filter = filterOf(principal, query);
    const to = filter.until?.getTime() ?? Date.now();
    const asked = { from: filter.since?.getTime() ?? to - query.hours * HOUR, to };
    const overview = await Overview.of(services.rollups, asked, filter, query.by);
    const { period, step } = overview;
    const groups = [...overview.groups.values()]
      .map((group) => ({ ...group, rank: RANKS[query.order](group.tally) }))
      .toSorted((a, b) => b.rank - a.rank || b.tally.calls - a.tally.calls);
    const causes = [...overview.causes.values()].toSorted((a, b) => b.calls - a.calls);
    return {
      since: new Date(period.from).toISOString(),
      until: new Date(period.to).toISOString(),
      step_s: step / 1_000,
      total: figuresOf(overview.total),
      points: overview.points.map((point, index) => ({
        at: new Date(period.from + index * step).toISOString(),
        ...figuresOf(point),
      })),
      by: query.by,
      group_count: groups.length,
      groups: groups.slice(0, MOST_GROUPS).map(({ name, tally, calls, errors }) => ({
        name,
        ...figuresOf(tally),
        trend: { calls, errors },
      })),
      causes: TROUBLES.flatMap((kind) =>
        causes.filter(({ trouble }) => trouble === kind).slice(0, MOST_CAUSES),
      ).map(({ trouble, source, outcome, errorCode, calls }) => ({
        kind: trouble,
        source,
        outcome,
        error_code: errorCode ?? null,
        calls,
      })),
    };
  },

  'GET /api/workflow-pages/{kind}/{id}': ({ params: { kind, id }, services }) => {
    if (kind !== 'approval' && kind !== 'connector')
      throw Problem.notFound('kind of workflow', kind);
    return { url: services.telemetry.workflowPages?.[kind](id) ?? null };
  },
};
