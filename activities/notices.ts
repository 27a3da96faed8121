import { deliverNotice } from '../core/notices/deliver.ts';
import type { Services } from '../core/services.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface NoticeActivities {
  /** @returns the milliseconds until the next attempt, if one is needed */
  deliverNotice(this: void, deliveryId: string): Promise<number | undefined>;
}

export function noticeActivities(services: Services): NoticeActivities {
  return { deliverNotice: (id) => withHeartbeat(() => deliverNotice(services, id)) };
}
