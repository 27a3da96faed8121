import type { z } from 'zod';
import { Problem } from '../../core/problem.ts';
import type { CallRecord } from '../../core/records/model.ts';
import type * as contract from '../contract/requests.ts';
import { type Handlers, listOf } from './handler.ts';

function requestView(record: CallRecord): z.output<typeof contract.request> {
  return {
    id: record._id,
    at: record.at.toISOString(),
    door: record.door,
    method: record.method,
    agent: record.agent,
    team: record.team,
    resource: record.resource,
    outcome: record.outcome,
    error_code: record.errorCode ?? null,
    reason: record.reason ?? null,
    rule: record.rule ?? null,
    rule_action: record.ruleAction ?? null,
    approval_id: record.approvalId ?? null,
    cost_micros: record.costMicros ?? null,
    duration_ms: record.durationMs ?? null,
  };
}

export const requestHandlers: Handlers<typeof contract.requestRoutes> = {
  'GET /api/requests': async ({ query, services }) => {
    const { agent, team, resource, outcome, approval_id: approvalId } = query;
    const since = query.since === undefined ? undefined : new Date(query.since);
    const page = await services.records.page(
      { agent, team, resource, outcome, approvalId, since },
      query,
    );
    return listOf(page, page.items.map(requestView));
  },

  'GET /api/requests/{id}': async ({ params, services }) => {
    const record = await services.records.get(params.id);
    if (!record) throw Problem.notFound('request', params.id);
    return requestView(record);
  },
};
