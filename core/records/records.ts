import type { ClientSession, Model } from 'mongoose';
import type { Presence } from '../organization/presence.ts';
import { type Reach, reachFilter } from '../people/permissions.ts';
import type { Database } from '../storage/database.ts';
import { idFloor } from '../storage/ids.ts';
import { findPage, type Page, type PageRequest } from '../storage/paging.ts';
import { type CallRecord, type Intent, type Outcome, recordModel } from './model.ts';

export const NEVER_REPORTED =
  'The process that sent the call stopped before it stored the outcome.';

export interface RecordFilter {
  agent?: string;
  team?: string;
  resource?: string;
  outcome?: Outcome;
  approvalId?: string;
  runId?: string;
  since?: Date;
  reach: Reach;
}

export async function isOverdue(presence: Presence, intent: Intent): Promise<boolean> {
  const alive = await presence.alive();
  return intent.dueAt < new Date() || !alive.some(({ _id }) => _id === intent.process);
}

/** Reads and upkeep. Calls write through the `Recorder`. */
export class Records {
  readonly #records: Model<CallRecord>;

  constructor(database: Database) {
    this.#records = recordModel(database);
  }

  page({ since, reach, ...equal }: RecordFilter, request: PageRequest): Promise<Page<CallRecord>> {
    const given = Object.fromEntries(
      Object.entries(equal).filter(([, value]) => value !== undefined),
    );
    return findPage(
      this.#records,
      {
        ...given,
        ...reachFilter(reach),
        ...(since && { _id: { $gte: idFloor(since.getTime()) } }),
      },
      request,
    );
  }

  get(id: string): Promise<CallRecord | null> {
    return this.#records.findById(id).lean();
  }

  /** For new records that must be stored together with something else. */
  async addIn(session: ClientSession, records: CallRecord[]): Promise<void> {
    await this.#records.insertMany(records, { session, lean: true });
  }

  /** An approval settles its own record, so only actions that ran without one are left to this. */
  async settleOverdue(presence: Presence): Promise<number> {
    const inFlight = await this.#records
      .find({ outcome: 'pending', intent: { $exists: true }, approvalId: { $exists: false } })
      .lean();
    let settled = 0;
    for (const { _id, intent } of inFlight) {
      if (!intent || !(await isOverdue(presence, intent))) continue;
      const { modifiedCount } = await this.#records.updateOne(
        { _id, outcome: 'pending' },
        {
          outcome: 'unknown',
          errorCode: 'outcome_unknown',
          reason: NEVER_REPORTED,
          $unset: { intent: 1 },
        },
      );
      settled += modifiedCount;
    }
    return settled;
  }
}
