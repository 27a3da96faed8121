// Who may approve a request, and how many of them must. All of it is read from the snapshot when it
// is needed, so a change of people or of the declaration reaches requests that already wait.
import type { Snapshot } from '../organization/snapshot.ts';
import type { Person, Principal } from '../people/model.ts';
import { holdsOver } from '../people/permissions.ts';
import { mayBeOnePerson } from '../people/sponsors.ts';
import { approversOf, toolId } from '../tools/model.ts';
import type { Approval, Decision } from './model.ts';

/** Why someone who may deny a request may not approve it. */
export const OBSTACLES = {
  already_approved: 'You have approved this request. The second approval must be someone else’s.',
  own_agent: 'This is your own agent’s call, so someone else must approve it.',
  own_try: 'You tried this call yourself, so someone else must approve it.',
  same_hands:
    'One person could be holding both your account and the first approver’s, through the links that opened them. Someone else must give the second approval. For later requests, use single sign-on or have an owner reset your account.',
  not_a_person: 'This call needs two people, and the admin token is not one of them.',
} as const;

export type Obstacle = keyof typeof OBSTACLES;

/** A declaration can ask for more while a request waits, never for less. */
export function approvalsNeeded({ tools }: Snapshot, approval: Approval): number {
  const declaration = tools.get(toolId(approval.connector, approval.tool))?.declaration;
  return Math.max(approval.approversAsked, declaration ? approversOf(declaration) : 1);
}

/** An approval lapses when its giver leaves, or loses the right to decide. */
export function standingConsents({ people }: Snapshot, approval: Approval): Decision[] {
  return approval.consents.filter(({ by }) => {
    const person = people.get(by);
    return person !== undefined && mayDecide(person, approval);
  });
}

export function obstacleFor(
  snapshot: Snapshot,
  approval: Approval,
  { id, via }: Pick<Principal, 'id' | 'via'>,
): Obstacle | undefined {
  // Whoever gave the first approval may be the one who holds the token.
  if (via === 'admin_token' && approvalsNeeded(snapshot, approval) > 1) return 'not_a_person';
  if (approval.consents.some(({ by }) => by === id)) return 'already_approved';
  if (sharesHands(snapshot, approval, id)) return 'same_hands';
  const { triedBy, owner } = approval.record;
  // Handing the agent on frees nobody: that makes it another agent, for which this will not run.
  if (id !== owner && id !== triedBy?.id) return undefined;
  const isOther = (person: Person) => person.id !== id && mayDecide(person, approval);
  if (!snapshot.people.all().some(isOther)) return undefined;
  return triedBy ? 'own_try' : 'own_agent';
}

/** The people whose approval would count now. */
export function awaitedApprovers(snapshot: Snapshot, approval: Approval): Person[] {
  return snapshot.people
    .all()
    .filter(
      (person) =>
        mayDecide(person, approval) &&
        !obstacleFor(snapshot, approval, { id: person.id, via: 'session' }),
    );
}

/** Not once its agent is revoked, or has another key, owner or team. */
export function hasItsAgent({ agents }: Snapshot, { record, agentUid }: Approval): boolean {
  const agent = agents.get(record.agent);
  return agent?.uid === agentUid && agent.team === record.team;
}

function sharesHands(snapshot: Snapshot, approval: Approval, id: string): boolean {
  const person = snapshot.people.get(id);
  if (!person || approvalsNeeded(snapshot, approval) < 2) return false;
  return approval.consents.some(
    ({ by, sponsors }) => snapshot.people.get(by) && mayBeOnePerson({ id: by, sponsors }, person),
  );
}

function mayDecide(person: Person, { record }: Approval): boolean {
  return person.joinedAt !== undefined && holdsOver(person, 'approvals.decide', record);
}
