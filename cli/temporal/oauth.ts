import type { Client } from '@temporalio/client';
import type { OAuthWorkflows } from '../../core/oauth/grants.ts';

export function oauthWorkflows(_client: Client): OAuthWorkflows {
  return {};
}
