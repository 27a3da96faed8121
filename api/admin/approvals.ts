import type { z } from 'zod';
import { approvalInReach, decide } from '../../core/approvals/decide.ts';
import { type Approval, isOpen, paramsPayload } from '../../core/approvals/model.ts';
import { expireIfDue } from '../../core/approvals/settle.ts';
import { objectOrEmpty } from '../../core/json/value.ts';
import { reachOf } from '../../core/people/permissions.ts';
import type { Services } from '../../core/services.ts';
import { toolId } from '../../core/tools/model.ts';
import type * as contract from '../contract/approvals.ts';
import { type Handlers, listOf } from './handler.ts';
import { wordsOf } from './tool-views.ts';

const MAX_LISTED_ARGUMENT_BYTES = 256 * 1024;

async function approvalView(
  services: Services,
  approval: Approval,
  maxArgumentBytes = Infinity,
): Promise<z.output<typeof contract.approval>> {
  const { record, decision, waitingUntil } = approval;
  const params =
    approval.argumentsBytes > maxArgumentBytes
      ? undefined
      : await services.payloads.read(paramsPayload(approval._id));
  const declaration = services.organization.snapshot.tools.get(
    toolId(approval.connector, approval.tool),
  )?.declaration;
  const words = wordsOf(declaration?.hash === approval.toolHash ? declaration : undefined);
  return {
    id: approval._id,
    status: approval.status,
    agent: record.agent,
    team: record.team,
    resource: record.resource,
    connector: approval.connector,
    tool: approval.tool,
    tool_title: words.title,
    tool_description: words.description,
    action_type: approval.actionType,
    arguments: params === undefined ? null : (objectOrEmpty(params).arguments ?? {}),
    arguments_bytes: approval.argumentsBytes,
    agent_waiting: isOpen(approval) && waitingUntil !== undefined && waitingUntil > new Date(),
    identical_ran_at: approval.identicalRanAt?.toISOString() ?? null,
    created_at: record.at.toISOString(),
    expires_at: approval.expiresAt.toISOString(),
    settled_at: approval.settledAt?.toISOString() ?? null,
    decision: decision
      ? { by: decision.byName, at: decision.at.toISOString(), note: decision.note || null }
      : null,
    reason: approval.reason || null,
    request_id: record._id,
  };
}

export const approvalHandlers: Handlers<typeof contract.approvalRoutes> = {
  'GET /api/approvals': async ({ query, principal, services }) => {
    const page = await services.approvals.page(
      { statuses: query.status, agent: query.agent, reach: reachOf(principal, 'approvals.decide') },
      query,
    );
    const current = await Promise.all(
      page.items.map((approval) => expireIfDue(services, approval)),
    );
    const listed = current.filter(({ status }) => query.status?.includes(status) ?? true);
    const items = await Promise.all(
      listed.map((approval) => approvalView(services, approval, MAX_LISTED_ARGUMENT_BYTES)),
    );
    return listOf({ ...page, total: page.total - (current.length - listed.length) }, items);
  },

  'GET /api/approvals/{id}': async ({ params, principal, services }) =>
    approvalView(services, await approvalInReach(services, principal, params.id)),

  'POST /api/approvals/{id}/decision': async ({ params, body, principal, services }) => {
    const decided = await decide(services, params.id, principal, {
      approve: body.decision === 'approve',
      note: body.note,
    });
    return approvalView(services, decided, MAX_LISTED_ARGUMENT_BYTES);
  },
};
