import { decision as decisionEnding } from '../calls/ending.ts';
import type { Principal } from '../people/model.ts';
import { holdsOver } from '../people/permissions.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import type { Approval } from './model.ts';
import { tellWorkflowSoon } from './nudge.ts';
import { expireIfDue, settle } from './settle.ts';

export async function findApproval(services: Services, id: string): Promise<Approval> {
  const approval = await services.approvals.get(id);
  if (!approval) throw Problem.notFound('approval', id);
  return expireIfDue(services, approval);
}

/** Whoever may decide a request may read it. To anyone else it does not exist. */
export async function approvalInReach(
  services: Services,
  viewer: Principal,
  id: string,
): Promise<Approval> {
  const approval = await findApproval(services, id);
  if (!holdsOver(viewer, 'approvals.decide', approval.record))
    throw Problem.notFound('approval', id);
  return approval;
}

export async function decide(
  services: Services,
  id: string,
  decider: Principal,
  { approve, note }: { approve: boolean; note?: string },
): Promise<Approval> {
  const approval = await approvalInReach(services, decider, id);
  const decision = { by: decider.id, byName: decider.name, at: new Date(), note };
  const provided = { status: 'pending', expiresAt: { $gt: decision.at } } as const;

  const decided = approve
    ? await services.approvals.updateIf(id, provided, {
        status: 'approved',
        decision,
        workflowOwed: true,
      })
    : await settle(services, approval, {
        provided,
        status: 'denied',
        decision,
        ending: decisionEnding(
          'approval_denied',
          'A person denied this call, so the tool was not called.',
          {
            approvalId: id,
            reason: 'A person denied the request.',
          },
        ),
      });
  if (!decided) {
    const { status, decision: earlier } = await findApproval(services, id);
    if (!earlier) throw Problem.conflict('approval_expired', 'This request has expired.');
    throw Problem.conflict(
      'already_decided',
      `${earlier.byName} has already ${status === 'denied' ? 'denied' : 'approved'} this request.`,
    );
  }
  // The arguments and the note are not for all who read the trail.
  const { agent, resource } = approval.record;
  services.trail.describe(
    'approvals',
    id,
    { status: 'pending' },
    { status: decided.status },
    `${agent}: ${resource}`,
  );
  tellWorkflowSoon(services, decided);
  return decided;
}
