import type { Standing } from '../core/oauth/upkeep.ts';
import type { Services } from '../core/services.ts';
import { withHeartbeat } from './heartbeat.ts';

export interface OAuthActivities {
  tendGrant(this: void, id: string): Promise<Standing>;
}

export function oauthActivities({ grants }: Services): OAuthActivities {
  return { tendGrant: (id) => withHeartbeat(() => grants.tend(id)) };
}
