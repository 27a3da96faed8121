import type { Services } from '../core/services.ts';

export interface OAuthActivities {}

export function oauthActivities(_services: Services): OAuthActivities {
  return {};
}
