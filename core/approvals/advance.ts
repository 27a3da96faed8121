import { decision, outcomeUnknown } from '../calls/ending.ts';
import { runCall } from '../calls/pipeline.ts';
import { objectOrEmpty } from '../json/value.ts';
import { planNotices, reminderTime } from '../notices/plan.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { isOverdue, NEVER_REPORTED } from '../records/records.ts';
import type { Services } from '../services.ts';
import { approvalsNeeded } from './approvers.ts';
import { approvedChannel } from './hold-line.ts';
import { type Approval, type ApprovalStatus, isOpen, paramsPayload } from './model.ts';
import { expireIfDue, settle } from './settle.ts';

const WATCH_DISPATCH_MS = 2_000;

export interface Standing {
  status: ApprovalStatus | 'gone';
  /** Set while the approval is open. */
  lookAgainInMs?: number;
  /** The ids of the deliveries that are still to be made. */
  notices?: string[];
}

/** Does whatever an approval is due for. Any process may run this, any number of times. */
export async function advanceApproval(services: Services, id: string): Promise<Standing> {
  const found = await services.approvals.getDurable(id);
  if (!found) return { status: 'gone' };
  let approval = await expireIfDue(services, found);

  if (approval.status === 'approved') {
    if (!approval.claim) await dispatchApproved(services, approval);
    else if (await isOverdue(services.presence, approval.claim)) {
      await settle(services, approval, {
        provided: { status: 'approved' },
        status: 'unknown',
        ending: outcomeUnknown(NEVER_REPORTED),
      });
    }
    approval = (await services.approvals.getDurable(id)) ?? approval;
  }

  const { status, expiresAt } = approval;
  if (!isOpen(approval)) return { status };
  if (status === 'approved') return { status, lookAgainInMs: WATCH_DISPATCH_MS };

  const now = new Date();
  const notices = await planNotices(services, approval, now);
  const remindAt = reminderTime(services.settings, approval);
  const next = remindAt > now ? remindAt : expiresAt;
  return { status, lookAgainInMs: Math.max(1, next.getTime() - Date.now()), notices };
}

async function dispatchApproved(services: Services, approval: Approval): Promise<void> {
  const [params] = await Promise.all([
    services.payloads.read(paramsPayload(approval._id)),
    services.organization.catchUp(),
  ]);
  if (params === undefined)
    throw new Error(`The arguments of approval ${approval._id} are missing`);
  const lack = lackOfConsent(services.organization.snapshot, approval);
  if (lack) return makeVoid(services, approval, lack);
  const { agent, team } = approval.record;
  await runCall(services, {
    agent: { id: agent, uid: approval.agentUid, team },
    bridge: approval.connector,
    method: 'tools/call',
    params: objectOrEmpty(params),
    channel: approvedChannel(services, approval),
    approval,
  });
}

/** Why those who approved are no longer the right people. The pipeline checks all else again. */
function lackOfConsent(snapshot: Snapshot, approval: Approval): string | undefined {
  if (approval.consents.length < approvalsNeeded(snapshot, approval))
    return 'The tool has come to need two approvers since one person approved the call.';
  const agent = snapshot.agents.get(approval.record.agent);
  if (agent?.uid === approval.agentUid && agent.team !== approval.record.team)
    return 'The agent has moved to another team, whose approvers were not asked.';
  return undefined;
}

async function makeVoid(services: Services, approval: Approval, reason: string): Promise<void> {
  await settle(services, approval, {
    provided: { status: 'approved', claim: { $exists: false } },
    status: 'void',
    ending: decision('approval_void', `The tool was not called. ${reason}`, {
      approvalId: approval._id,
      reason,
    }),
  });
}
