import type { z } from 'zod';
import { switchCapture } from '../../core/capture/capture.ts';
import { managesSettings } from '../../core/people/connectors.ts';
import type { Principal } from '../../core/people/model.ts';
import { isWithin, type Reach, reachOf } from '../../core/people/permissions.ts';
import { Problem } from '../../core/problem.ts';
import type { CallRecord } from '../../core/records/model.ts';
import type { Services } from '../../core/services.ts';
import type * as contract from '../contract/requests.ts';
import { type Handlers, listOf } from './handler.ts';

/** These reasons tell the state of a server or a tool, which the agent was not told either. */
const DIAGNOSTIC_CODE = /^(?:unknown_tool|upstream_\w+|approval_void)$/;

function requestView(viewer: Principal, record: CallRecord): z.output<typeof contract.request> {
  const hidesReason = DIAGNOSTIC_CODE.test(record.errorCode ?? '') && !managesSettings(viewer);
  return {
    id: record._id,
    at: record.at.toISOString(),
    door: record.door,
    method: record.method,
    agent: record.agent,
    team: record.team,
    owner: record.owner ?? null,
    resource: record.resource,
    outcome: record.outcome,
    error_code: record.errorCode ?? null,
    reason: hidesReason ? null : (record.reason ?? null),
    rule: record.rule ?? null,
    rule_action: record.ruleAction ?? null,
    approval_id: record.approvalId ?? null,
    run_id: record.runId ?? null,
    round: record.round ?? null,
    tokens: record.tokens ? { estimated: false, ...record.tokens } : null,
    cost_micros: record.costMicros ?? null,
    duration_ms: record.durationMs ?? null,
    captured: record.captured ?? false,
  };
}

async function findRecord({ records }: Services, reach: Reach, id: string): Promise<CallRecord> {
  const record = await records.get(id);
  if (!record || !isWithin(reach, record)) throw Problem.notFound('request', id);
  return record;
}

export const requestHandlers: Handlers<typeof contract.requestRoutes> = {
  'GET /api/requests': async ({ query, principal, services }) => {
    const { agent, team, resource, outcome, approval_id: approvalId, run_id: runId } = query;
    const since = query.since === undefined ? undefined : new Date(query.since);
    const page = await services.records.page(
      {
        agent,
        team,
        resource,
        outcome,
        approvalId,
        runId,
        since,
        reach: reachOf(principal, 'requests.read'),
      },
      query,
    );
    return listOf(
      page,
      page.items.map((record) => requestView(principal, record)),
    );
  },

  'GET /api/requests/{id}': async ({ params, principal, services }) =>
    requestView(
      principal,
      await findRecord(services, reachOf(principal, 'requests.read'), params.id),
    ),

  'GET /api/requests/{id}/content': async ({ params, principal, services }) => {
    const reach = reachOf(principal, 'requests.content.read');
    const content = await services.capture.read(await findRecord(services, reach, params.id));
    if (!content) {
      throw new Problem(
        404,
        'not_captured',
        'Nothing was kept of this call: capture was off, or the call was not dispatched.',
      );
    }
    const { result = null, error = null } = content;
    return { arguments: content.arguments, result, error };
  },

  'GET /api/capture': ({ services }) => ({ enabled: services.capture.isOn }),

  'PUT /api/capture': async ({ body, services }) => {
    await services.organization.change((draft) => switchCapture(draft, body.enabled));
    return body;
  },
};
