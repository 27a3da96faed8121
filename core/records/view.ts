import type { CallRecord } from './model.ts';

/** A record under its public names, as the API, an export and a collector get it. */
export function recordView(record: CallRecord) {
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
    reason: record.reason ?? null,
    rule: record.rule ?? null,
    rule_action: record.ruleAction ?? null,
    approval_id: record.approvalId ?? null,
    run_id: record.runId ?? null,
    round: record.round ?? null,
    tokens: record.tokens ? { estimated: false, ...record.tokens } : null,
    cost_micros: record.costMicros ?? null,
    duration_ms: record.durationMs ?? null,
    captured: record.captured ?? false,
    tried_by: record.triedBy?.id ?? null,
    tried_by_name: record.triedBy?.name ?? null,
  };
}
