// The two writes around an approved dispatch, which together make it happen at most once.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { QueryFilter } from 'mongoose';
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

/** Nobody has claimed it since it was read, not even for a while. */
function unclaimed({ withdrawals }: Approval): QueryFilter<Approval> {
  const absent = { $exists: false };
  return { status: 'approved', claim: absent, withdrawals: withdrawals ?? absent };
}

/**
 * Charge, claim and intent are one write, so a retry or a rival pays nothing.
 * @returns what keeps this process from dispatching, if anything does
 */
export async function claimApproval(
  services: Services,
  approval: Approval,
  record: CallRecord,
  charge: Charge | undefined,
): Promise<Ending | undefined> {
  try {
    return await writeClaim(services, approval, record, charge);
  } catch (error) {
    // It may be stored all the same. Only this process knows that nothing was sent under it.
    await untilStored(services, approval, 'A claim in doubt is not withdrawn yet', () =>
      withdrawClaim(services, approval, record, charge),
    );
    throw error;
  }
}

function writeClaim(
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
    if (!(await approvals.updateIf(approval._id, unclaimed(approval), claim, session))) {
      await session.abortTransaction();
      return gatewayUnavailable('Another process is dispatching this approval.');
    }
    await recorder.writeIn(session, record);
    return undefined;
  });
}

/** Leaves the approval as it was before the claim, for the workflow to try again. */
function withdrawClaim(
  { approvals, database, recorder, spend }: Services,
  { _id, record: asked }: Approval,
  { intent }: CallRecord,
  charge: Charge | undefined,
): Promise<void> {
  return inTransaction(database, async (session) => {
    const fence = { $inc: { withdrawals: 1 } };
    const stored = await approvals.updateIf(_id, { status: 'approved' }, fence, session);
    if (!isDeepStrictEqual(stored?.claim, intent)) return;
    if (charge) await spend.releaseIn(session, charge);
    await approvals.updateIf(_id, {}, { record: asked, $unset: { claim: 1 } }, session);
    await recorder.writeIn(session, { ...asked, errorCode: 'approval_pending' });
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
    provided: unclaimed(approval),
    status: 'void',
    ending: voided,
    record: call.recordOf(voided),
  });
}

function storeOutcome(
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
  return untilStored(services, approval, 'An outcome is not stored yet', () =>
    settle(services, approval, { provided, status, ending, record }),
  );
}

/** For what no other process knows, so this tries for as long as the process lives. */
async function untilStored(
  { log }: Services,
  approval: Approval,
  warning: string,
  write: () => Promise<unknown>,
): Promise<void> {
  for (;;) {
    try {
      await write();
      return;
    } catch (error) {
      log.warn({ err: error, approval: approval._id }, warning);
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}
