import { auditCollections } from '../audit/model.ts';
import { endedRecord } from '../calls/call.ts';
import { outcomeUnknown } from '../calls/ending.ts';
import type { Foundation } from '../services.ts';
import { inTransaction } from '../storage/database.ts';
import { isOverdue, NEVER_REPORTED } from './records.ts';

/** An approval settles its own record, so only actions that ran without one are left to this. */
export async function settleOverdue({
  database,
  presence,
  recorder,
}: Pick<Foundation, 'database' | 'presence' | 'recorder'>): Promise<number> {
  const { records } = auditCollections(database);
  const inFlight = await records
    .find({ outcome: 'pending', 'intent.dueAt': { $exists: true }, approvalId: { $exists: false } })
    // By outcome, it would read the record of every call that waits for approval.
    .hint({ 'intent.dueAt': 1 })
    .toArray();
  let settled = 0;
  for (const { _id, intent } of inFlight) {
    if (!intent || !(await isOverdue(presence, intent))) continue;
    settled += await inTransaction(database, async (session) => {
      const record = await records.findOne({ _id, outcome: 'pending' }, { session });
      if (!record) return 0;
      await recorder.writeIn(session, endedRecord(record, outcomeUnknown(NEVER_REPORTED)));
      return 1;
    });
  }
  return settled;
}
