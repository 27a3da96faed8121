import type { QueryFilter } from 'mongoose';
import { decision as decisionEnding } from '../calls/ending.ts';
import type { Principal } from '../people/model.ts';
import { holdsOver } from '../people/permissions.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { approvalsNeeded, obstacleFor, OBSTACLES, standingConsents } from './approvers.ts';
import type { Approval, Decision } from './model.ts';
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

export interface Verdict {
  approve: boolean;
  note?: string;
  /** Whether a denial's note is for the agent too. */
  sharesNote?: boolean;
}

export async function decide(
  services: Services,
  id: string,
  decider: Principal,
  { approve, note, sharesNote }: Verdict,
): Promise<Approval> {
  for (;;) {
    const approval = await approvalInReach(services, decider, id);
    if (approval.status !== 'pending') throw tooLate(approval);
    const decision = { by: decider.id, byName: decider.name, at: new Date(), note };
    const decided = approve
      ? await consent(services, approval, decider, decision)
      : await deny(services, approval, { ...decision, sharesNote: !!note && sharesNote });
    // Someone else got there first, or time did. What they left decides what this one means.
    if (!decided) continue;

    // The arguments and the note are not for all who read the trail.
    const { agent, resource } = approval.record;
    const [before, after] = [approval, decided].map(({ status, consents }) => ({
      status,
      approvals: status === 'pending' ? consents.length || undefined : undefined,
    }));
    services.trail.describe('approvals', id, before, after, `${agent}: ${resource}`);
    tellWorkflowSoon(services, decided);
    return decided;
  }
}

function consent(
  { approvals, organization: { snapshot } }: Services,
  approval: Approval,
  decider: Principal,
  decision: Decision,
): Promise<Approval | null> {
  const obstacle = obstacleFor(snapshot, approval, decider);
  if (obstacle)
    throw new Problem(obstacle === 'already_approved' ? 409 : 403, obstacle, OBSTACLES[obstacle]);
  const given = { ...decision, sponsors: snapshot.people.get(decider.id)?.sponsors };
  const counted = [...standingConsents(snapshot, approval), given];
  const isLast = counted.length >= approvalsNeeded(snapshot, approval);
  return approvals.updateIf(
    approval._id,
    { ...undecidedAt(decision), consents: { $size: approval.consents.length } },
    isLast
      ? { status: 'approved', consents: counted, decision, workflowOwed: true }
      : { consents: [...approval.consents, given], workflowOwed: true },
  );
}

function deny(
  services: Services,
  approval: Approval,
  decision: Decision,
): Promise<Approval | null> {
  const told = decision.sharesNote ? ` Their note: ${decision.note}` : '';
  return settle(services, approval, {
    provided: undecidedAt(decision),
    status: 'denied',
    decision,
    ending: decisionEnding(
      'approval_denied',
      `A person denied this call, so the tool was not called.${told}`,
      { approvalId: approval._id, reason: 'A person denied the request.' },
    ),
  });
}

function undecidedAt({ at }: Decision): QueryFilter<Approval> {
  return { status: 'pending', expiresAt: { $gt: at } };
}

function tooLate({ status, decision }: Approval): Problem {
  if (!decision) return Problem.conflict('approval_expired', 'This request has expired.');
  return Problem.conflict(
    'already_decided',
    `${decision.byName} has already ${status === 'denied' ? 'denied' : 'approved'} this request.`,
  );
}
