// The two writes around an approved dispatch, which together make it happen at most once.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../calls/call.ts';
import { decision, type Ending, gatewayUnavailable } from '../calls/ending.ts';
import { capExceeded } from '../calls/steps/spend.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import type { Charge } from '../spend/model.ts';
import { inTransaction } from '../storage/database.ts';
import type { Approval } from './model.ts';
import { settle } from './settle.ts';

const RETRY_MS = 1_000;
const UNCLAIMED = { status: 'approved', claim: { $exists: false } } as const;

/**
 * Charge, claim and intent are one write, so a retry or a rival pays nothing.
 * @returns what keeps this process from dispatching, if anything does
 */
export function claimApproval(
  { approvals, database, recorder, spend }: Services,
  approval: Approval,
  record: CallRecord,
  charge: Charge | undefined,
): Promise<Ending | undefined> {
  return inTransaction(database, async (session) => {
    const shortfall = charge && (await spend.reserveIn(session, charge));
    if (shortfall) return capExceeded(shortfall);

    // If this process dies, the last record is made from the approval's copy.
    const claim = { claim: record.intent, record: { ...record, intent: undefined } };
    if (!(await approvals.updateIf(approval._id, UNCLAIMED, claim, session))) {
      await session.abortTransaction();
      return gatewayUnavailable('Another process is dispatching this approval.');
    }
    await recorder.writeIn(session, record);
    return undefined;
  });
}

/** Stores how an approved call's way through the pipeline ended. */
export async function settleDispatched(
  services: Services,
  approval: Approval,
  call: Call,
  ending: Ending,
): Promise<void> {
  if (call.record.intent) return storeOutcome(services, approval, call, ending);
  // Sluice's own trouble is no reason to void an approval: the workflow tries again.
  if (ending.errorCode === 'gateway_unavailable') return;

  const reason = ending.reason ?? 'It is no longer allowed.';
  // Only the person can mend a missing account, and that ending tells them how.
  const voided =
    ending.errorCode === 'credential_required'
      ? ending
      : decision(
          'approval_void',
          `The call was approved but is no longer allowed, so the tool was not called. ${reason}`,
          { approvalId: approval._id, reason },
        );
  await settle(services, approval, {
    provided: UNCLAIMED,
    status: 'void',
    ending: voided,
    record: call.recordOf(voided),
  });
}

/** The outcome exists nowhere else, so this tries for as long as the process lives. */
async function storeOutcome(
  services: Services,
  approval: Approval,
  call: Call,
  ending: Ending,
): Promise<void> {
  const status =
    ending.outcome === 'unknown' ? 'unknown' : ending.outcome === 'rejected' ? 'void' : 'executed';
  // Another process may have given this one up for dead. What really happened is the better answer.
  const provided = {
    status: {
      $in: status === 'unknown' ? ['approved' as const] : ['approved' as const, 'unknown' as const],
    },
  };
  const record = call.recordOf(ending);
  for (;;) {
    try {
      await settle(services, approval, { provided, status, ending, record });
      return;
    } catch (error) {
      services.log.warn({ err: error, approval: approval._id }, 'An outcome is not stored yet');
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
