import type { QueryFilter } from 'mongoose';
import { endedRecord } from '../calls/call.ts';
import { decision, type Ending } from '../calls/ending.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import { inTransaction } from '../storage/database.ts';
import { type Approval, type Decision, endingPayload, type FinalStatus } from './model.ts';
import { withRestoreCaveat } from './restored.ts';

interface Settlement {
  /** What must still be true of the approval. */
  provided: QueryFilter<Approval>;
  status: FinalStatus;
  ending: Ending;
  record?: CallRecord;
  decision?: Decision;
}

/**
 * Ends an approval: its status, the agent's answer and the call's record change together.
 * @returns nothing if something else ended it first
 */
export function settle(
  services: Services,
  approval: Approval,
  settlement: Settlement,
): Promise<Approval | null> {
  const { approvals, database, payloads, recorder } = services;
  const { provided, status } = settlement;
  const ending = withRestoreCaveat(approval, settlement.ending);
  const record = endedRecord(settlement.record ?? approval.record, ending);
  return inTransaction(database, async (session) => {
    const settled = await approvals.updateIf(
      approval._id,
      provided,
      {
        status,
        settledAt: new Date(),
        reason: ending.reason ?? '',
        ...(settlement.decision && { decision: settlement.decision, workflowOwed: true }),
      },
      session,
    );
    if (!settled) return null;
    await payloads.write(endingPayload(approval._id, status), { ...ending }, session);
    await recorder.writeIn(session, record);
    return settled;
  });
}

/** Whoever looks first expires it, so that expiry holds even while Temporal is away. */
export async function expireIfDue(services: Services, approval: Approval): Promise<Approval> {
  if (approval.status !== 'pending' || approval.expiresAt > new Date()) return approval;
  const ending = decision(
    'approval_expired',
    'The request for approval expired before anyone decided, so the tool was not called.',
    {
      approvalId: approval._id,
      reason: 'Nobody decided before the request expired.',
    },
  );
  const expired = await settle(services, approval, {
    provided: { status: 'pending' },
    status: 'expired',
    ending,
  });
  return expired ?? (await services.approvals.get(approval._id)) ?? approval;
}
