import type { Client } from '@temporalio/client';
import type { OAuthWorkflows } from '../../core/oauth/grants.ts';
import { LOOK_AGAIN, TASK_QUEUE } from '../../workflows/names.ts';
import type { oauthRenewal } from '../../workflows/oauth-renewal.ts';

const DEADLINE_MS = 10_000;

export function oauthWorkflows(client: Client): OAuthWorkflows {
  return {
    async lookAtGrant(id, connector) {
      await client.withDeadline(Date.now() + DEADLINE_MS, () =>
        client.workflow.signalWithStart<typeof oauthRenewal>('oauthRenewal', {
          workflowId: `oauth-renewal-${connector}-${id}`,
          taskQueue: TASK_QUEUE,
          args: [id],
          signal: LOOK_AGAIN,
          staticSummary: `Keep ${connector} authorized`,
        }),
      );
    },
  };
}
