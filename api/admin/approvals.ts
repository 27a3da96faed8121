import type { z } from 'zod';
import {
  approvalsNeeded,
  awaitedApprovers,
  obstacleFor,
  OBSTACLES,
  standingConsents,
} from '../../core/approvals/approvers.ts';
import { approvalInReach, decide } from '../../core/approvals/decide.ts';
import {
  type Approval,
  type Decision,
  isOpen,
  otherParams,
  paramsPayload,
} from '../../core/approvals/model.ts';
import { expireIfDue } from '../../core/approvals/settle.ts';
import { objectOrEmpty } from '../../core/json/value.ts';
import { reachOf } from '../../core/people/permissions.ts';
import type { Services } from '../../core/services.ts';
import { toolId } from '../../core/tools/model.ts';
import type * as contract from '../contract/approvals.ts';
import { type Handlers, listOf } from './handler.ts';
import { asSeenBy, deliveryView } from './notices-views.ts';
import { wordsOf } from './tool-views.ts';

const MAX_LISTED_ARGUMENT_BYTES = 256 * 1024;
const MOST_COUNTED = 99;

function decisionView({ byName, at, note }: Decision): {
  by: string;
  at: string;
  note: string | null;
} {
  return { by: byName, at: at.toISOString(), note: note || null };
}

async function approvalView(
  services: Services,
  approval: Approval,
  maxArgumentBytes = Infinity,
): Promise<z.output<typeof contract.approval>> {
  const { record, decision, waitingUntil } = approval;
  const { snapshot } = services.organization;
  const isPending = approval.status === 'pending';
  const standing = isPending ? standingConsents(snapshot, approval) : approval.consents;
  const params =
    approval.argumentsBytes + approval.otherParamsBytes > maxArgumentBytes
      ? undefined
      : await services.payloads.read(paramsPayload(approval._id));
  const declaration = snapshot.tools.get(toolId(approval.connector, approval.tool))?.declaration;
  const words = wordsOf(declaration?.hash === approval.toolHash ? declaration : undefined);
  return {
    id: approval._id,
    status: approval.status,
    agent: record.agent,
    team: record.team,
    owner_name: snapshot.people.get(record.owner ?? '')?.name ?? null,
    tried_by_name: record.triedBy?.name ?? null,
    resource: record.resource,
    connector: approval.connector,
    tool: approval.tool,
    tool_title: words.title,
    tool_description: words.description,
    action_type: approval.actionType,
    arguments: params === undefined ? null : (objectOrEmpty(params).arguments ?? {}),
    arguments_bytes: approval.argumentsBytes,
    other_params: params === undefined ? null : otherParams(objectOrEmpty(params)),
    other_params_bytes: approval.otherParamsBytes,
    approvals_needed: isPending
      ? approvalsNeeded(snapshot, approval)
      : Math.max(approval.approversAsked, approval.consents.length),
    approvals: approval.consents.map((consent) => ({
      ...decisionView(consent),
      lapsed: !standing.includes(consent),
    })),
    agent_waiting: isOpen(approval) && waitingUntil !== undefined && waitingUntil > new Date(),
    may_have_run: approval.restoredAt !== undefined,
    identical_ran_at: approval.identicalRanAt?.toISOString() ?? null,
    created_at: record.at.toISOString(),
    expires_at: approval.expiresAt.toISOString(),
    settled_at: approval.settledAt?.toISOString() ?? null,
    decision: decision
      ? { ...decisionView(decision), note_shared: decision.sharesNote ?? false }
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

  'GET /api/approvals/count': async ({ principal, services }) => {
    const reach = reachOf(principal, 'approvals.decide');
    const counted = await services.approvals.countPending(reach, MOST_COUNTED + 1);
    return { pending: Math.min(counted, MOST_COUNTED), is_more: counted > MOST_COUNTED };
  },

  'GET /api/approvals/{id}': async ({ params, principal, services }) => {
    const approval = await approvalInReach(services, principal, params.id);
    const { snapshot } = services.organization;
    const isPending = approval.status === 'pending';
    const code = isPending && obstacleFor(snapshot, approval, principal);
    const deliveries = await services.deliveries.ofApproval(approval._id);
    return {
      ...(await approvalView(services, approval)),
      obstacle: code ? { code, message: OBSTACLES[code] } : null,
      approvers_available: isPending ? awaitedApprovers(snapshot, approval).length : 0,
      notices: deliveries.map((delivery) =>
        deliveryView(asSeenBy(principal, snapshot, delivery), isPending),
      ),
    };
  },

  'POST /api/approvals/{id}/decision': async ({ params, body, principal, services }) => {
    const decided = await decide(services, params.id, principal, {
      approve: body.decision === 'approve',
      note: body.note,
      sharesNote: body.share_note,
    });
    return approvalView(services, decided, MAX_LISTED_ARGUMENT_BYTES);
  },
};
