import { Client, Connection } from '@temporalio/client';
import type { Workflows } from '../../core/services.ts';
import {
  approvalWorkflowId,
  checkWorkflowId,
  LOOK_AGAIN,
  renewalWorkflowId,
  sandboxWorkflowId,
  TASK_QUEUE,
} from '../../workflows/names.ts';
import { catalogWorkflows } from './catalog.ts';
import type { TemporalConnection } from './connection.ts';

const DEADLINE_MS = 10_000;

/** Connects on first use, so that Sluice starts and serves calls while Temporal is away. */
export function temporalClient(
  server: TemporalConnection,
  namespace: string,
  stack: AsyncDisposableStack,
): Client {
  const connection = Connection.lazy({
    ...server,
    channelArgs: { 'grpc.max_reconnect_backoff_ms': 2_000, 'grpc.enable_http_proxy': 0 },
  });
  stack.defer(() => connection.close());
  return new Client({ connection, namespace });
}

export function workflowsOn(client: Client): Workflows {
  const lookAgain = async (type: string, workflowId: string, subject: string, summary: string) => {
    await client.withDeadline(Date.now() + DEADLINE_MS, () =>
      client.workflow.signalWithStart(type, {
        workflowId,
        taskQueue: TASK_QUEUE,
        args: [subject],
        signal: LOOK_AGAIN,
        staticSummary: summary.slice(0, 100),
      }),
    );
  };
  return {
    ...catalogWorkflows(client),
    lookAtApproval: (id, summary) => lookAgain('approval', approvalWorkflowId(id), id, summary),
    lookAtGrant: (id, connector) =>
      lookAgain(
        'oauthRenewal',
        renewalWorkflowId(connector, id),
        id,
        `Keep ${connector} authorized`,
      ),
    lookAtSandbox: (name) =>
      lookAgain('sandboxLifecycle', sandboxWorkflowId(name), name, `Keep ${name} running`),
    lookAtTrial: (id) =>
      lookAgain(
        'sandboxTrial',
        sandboxWorkflowId(id),
        id,
        'Try a local server in a temporary sandbox',
      ),
    checkConnector: (name) =>
      lookAgain('connectorCheck', checkWorkflowId(name), name, `${name} announced changed tools`),
  };
}
