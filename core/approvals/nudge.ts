// MongoDB holds the truth. A workflow is only ever told to look at it again.
import type { Services } from '../services.ts';
import type { Approval } from './model.ts';

async function tellWorkflow({ approvals, workflows }: Services, approval: Approval): Promise<void> {
  await workflows.lookAtApproval(
    approval._id,
    `${approval.record.agent} asks to call ${approval.connector}/${approval.tool}`,
  );
  // If it has moved on meanwhile, that change is owed a signal of its own.
  await approvals.updateIf(
    approval._id,
    { status: approval.status, consents: { $size: approval.consents.length } },
    { $unset: { workflowOwed: 1 } },
  );
}

/** Nobody waits for Temporal: what does not reach it now is left for the repair. */
export function tellWorkflowSoon(services: Services, approval: Approval): void {
  tellWorkflow(services, approval).catch((error: unknown) => {
    services.log.warn(
      { err: error, approval: approval._id },
      'Temporal was not reached; the approval will catch up',
    );
  });
}

/** @returns how many starts and signals had been lost between the two stores */
export async function repairApprovals(services: Services): Promise<number> {
  let repaired = 0;
  for await (const approval of services.approvals.owedToWorkflows()) {
    await tellWorkflow(services, approval);
    repaired++;
  }
  return repaired;
}
