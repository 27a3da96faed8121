// Who may see, make and change which agent.
import type { Agent } from '../access/model.ts';
import { rowOrNotFound } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { Problem } from '../problem.ts';
import { holds, type Permission, type Principal } from './model.ts';
import {
  belongsTo,
  demand,
  forbidden,
  holdsOver,
  isWithin,
  permissionBeyond,
  reachOf,
} from './permissions.ts';

const MAX_PERSONAL_AGENTS = 100;

type Placement = Pick<Agent, 'team' | 'owner'>;

export function agentsInReach(
  principal: Principal,
  agents: Agent[],
  permission: Permission = 'agents.manage',
): Agent[] {
  const reach = reachOf(principal, permission);
  return agents.filter((agent) => isWithin(reach, agent));
}

/** One that is out of reach answers like one that does not exist. */
export function agentInReach(
  snapshot: Snapshot,
  principal: Principal,
  name: string,
  permission: Permission = 'agents.manage',
): Agent {
  const agent = rowOrNotFound(snapshot, 'agents', name);
  if (!holdsOver(principal, permission, agent)) throw Problem.notFound('agent', name);
  return agent;
}

/**
 * A personal agent uses its owner's connectors and upstream accounts, so to shape it or to hold its
 * key is to act as them. That takes as much as resetting their password does.
 */
export function mayActFor(snapshot: Snapshot, principal: Principal, owner?: string): boolean {
  if (owner === undefined || owner === principal.id) return true;
  const person = snapshot.people.get(owner);
  return holds(principal, 'people.manage') && !!person && !permissionBeyond(principal, person);
}

/** For an agent as it is, and again as it is to be. */
export function checkControl(snapshot: Snapshot, principal: Principal, agent: Placement): void {
  const { team, owner } = agent;
  if (owner !== principal.id) demand(principal, 'agents.manage', { team });
  else if (!belongsTo(principal, team)) throw forbidden(`You are not in the team "${team}".`);
  if (!mayActFor(snapshot, principal, owner))
    throw forbidden("Someone else's personal agent acts as them, so you may only revoke it.");
}

export function checkNewAgent(snapshot: Snapshot, principal: Principal, agent: Placement): void {
  checkControl(snapshot, principal, agent);
  if (holds(principal, 'agents.manage') || agent.owner === undefined) return;
  if (snapshot.agentsByOwner.all(agent.owner).length < MAX_PERSONAL_AGENTS) return;
  throw Problem.conflict(
    'too_many_agents',
    `You have ${MAX_PERSONAL_AGENTS} personal agents, which is the most. Revoke one first.`,
  );
}
