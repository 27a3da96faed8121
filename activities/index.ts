import { advanceApproval, type Standing } from '../core/approvals/advance.ts';
import { repairApprovals } from '../core/approvals/nudge.ts';
import { settleOverdue } from '../core/records/overdue.ts';
import { applyRetention } from '../core/records/retention.ts';
import type { Services } from '../core/services.ts';
import { within } from '../core/storage/database.ts';
import { type CatalogActivities, catalogActivities } from './catalog.ts';
import { type CheckActivities, checkActivities } from './checks.ts';
import { withHeartbeat } from './heartbeat.ts';
import { type NoticeActivities, noticeActivities } from './notices.ts';
import { type OAuthActivities, oauthActivities } from './oauth.ts';

/** No repair starts while one runs, so one that waits on a silent connection must not last. */
const LONGEST_REPAIR_MS = 120_000;

export interface Repairs {
  lostSignals: number;
  overdueIntents: number;
  pastRetention: number;
}

/** What goes in and comes out stays in Temporal's history: ids, states and counts only. */
export interface Activities
  extends CatalogActivities, CheckActivities, NoticeActivities, OAuthActivities {
  advanceApproval(this: void, id: string): Promise<Standing>;
  repair(this: void): Promise<Repairs>;
}

export function createActivities(services: Services): Activities {
  return {
    ...catalogActivities(services),
    ...checkActivities(services),
    ...noticeActivities(services),
    ...oauthActivities(services),
    advanceApproval: (id) => withHeartbeat(() => advanceApproval(services, id)),
    repair: () => withHeartbeat(() => within(LONGEST_REPAIR_MS, repair(services))),
  };
}

async function repair(services: Services): Promise<Repairs> {
  return {
    overdueIntents: await settleOverdue(services),
    lostSignals: await repairApprovals(services),
    pastRetention: await applyRetention(services, services.settings),
  };
}
