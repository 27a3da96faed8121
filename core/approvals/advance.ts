import { outcomeUnknown } from '../calls/ending.ts';
import { runCall } from '../calls/pipeline.ts';
import { objectOrEmpty } from '../json/value.ts';
import { isOverdue, NEVER_REPORTED } from '../records/records.ts';
import type { Services } from '../services.ts';
import { approvedChannel } from './hold-line.ts';
import { type Approval, type ApprovalStatus, isOpen, paramsPayload } from './model.ts';
import { expireIfDue, settle } from './settle.ts';

const WATCH_DISPATCH_MS = 2_000;

export interface Standing {
  status: ApprovalStatus | 'gone';
  /** Set while the approval is open. */
  lookAgainInMs?: number;
}

/** Does whatever an approval is due for. Any process may run this, any number of times. */
export async function advanceApproval(services: Services, id: string): Promise<Standing> {
  const found = await services.approvals.get(id);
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
    approval = (await services.approvals.get(id)) ?? approval;
  }

  const { status, expiresAt } = approval;
  if (!isOpen(approval)) return { status };
  return {
    status,
    lookAgainInMs:
      status === 'pending' ? Math.max(1, expiresAt.getTime() - Date.now()) : WATCH_DISPATCH_MS,
  };
}

async function dispatchApproved(services: Services, approval: Approval): Promise<void> {
  const [params] = await Promise.all([
    services.payloads.read(paramsPayload(approval._id)),
    services.organization.catchUp(),
  ]);
  if (params === undefined)
    throw new Error(`The arguments of approval ${approval._id} are missing`);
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
