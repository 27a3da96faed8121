// How far a person's permissions reach: the organization, their teams, or what is their own.
import { Problem } from '../problem.ts';
import {
  GRANTABLE_PERMISSIONS,
  holds,
  type Permission,
  PERMISSIONS,
  type Standing,
  type TeamRole,
} from './model.ts';

export type Holder = Standing & { id: string };

/** Whose an agent, a request, an approval or a connector is. */
export interface Whose {
  team?: string;
  owner?: string;
}

/** How far a permission goes. Short of everything: what is these teams', and what is this owner's. */
export type Reach = 'organization' | { teams: string[]; owner?: string };

export const BY_TEAM_ROLE: Record<TeamRole, readonly Permission[]> = {
  admin: [
    'team.allowance.manage',
    'team.members.manage',
    'agents.manage',
    'approvals.decide',
    'requests.read',
  ],
  member: [],
};

/** What everyone holds over their own agents and connectors. */
const OVER_THEIR_OWN = new Set<Permission>(['agents.manage', 'connectors.manage', 'requests.read']);

function teamsWith({ teams }: Standing, permission: Permission): string[] {
  return teams
    .filter(({ role, permissions }) => [...BY_TEAM_ROLE[role], ...permissions].includes(permission))
    .map(({ team }) => team);
}

export function reachOf(holder: Holder, permission: Permission): Reach {
  if (holds(holder, permission)) return 'organization';
  const owner = OVER_THEIR_OWN.has(permission) ? holder.id : undefined;
  return { teams: teamsWith(holder, permission), owner };
}

export function isWithin(reach: Reach, { team, owner }: Whose): boolean {
  if (reach === 'organization') return true;
  return (
    (team !== undefined && reach.teams.includes(team)) ||
    (owner !== undefined && owner === reach.owner)
  );
}

/** Whether they hold it over this: everywhere, in its team, or as its owner. */
export function holdsOver(holder: Holder, permission: Permission, whose: Whose): boolean {
  return isWithin(reachOf(holder, permission), whose);
}

export function holdsAnywhere(holder: Holder, permission: Permission): boolean {
  const reach = reachOf(holder, permission);
  return reach === 'organization' || reach.teams.length > 0 || reach.owner !== undefined;
}

/** A filter for stored documents whose `team` and `owner` fields lie under `prefix`. */
export function reachFilter(reach: Reach, prefix = ''): { $or?: Record<string, unknown>[] } {
  if (reach === 'organization') return {};
  const own = reach.owner === undefined ? [] : [{ [`${prefix}owner`]: reach.owner }];
  return { $or: [{ [`${prefix}team`]: { $in: reach.teams } }, ...own] };
}

/** Whether they may have personal agents in this team, and so use its allowance. */
export function belongsTo(standing: Standing, team: string): boolean {
  return holds(standing, 'agents.manage') || standing.teams.some((own) => own.team === team);
}

/** Those in a team see it, and so does whoever has a say over all teams. */
export function maySeeTeam(standing: Standing, team: string): boolean {
  return (
    standing.teams.some((own) => own.team === team) ||
    GRANTABLE_PERMISSIONS.some((permission) => holds(standing, permission))
  );
}

/** @returns a permission that `other` holds somewhere that `granter` does not, if there is one */
export function permissionBeyond(granter: Standing, other: Standing): Permission | undefined {
  // A place in a team is worth its allowance.
  const isOutside = other.teams.some(({ team }) => !belongsTo(granter, team));
  if (isOutside && !holds(granter, 'team.members.manage')) return 'team.members.manage';
  return PERMISSIONS.find((permission) => {
    if (holds(granter, permission)) return false;
    const own = teamsWith(granter, permission);
    return (
      holds(other, permission) || teamsWith(other, permission).some((team) => !own.includes(team))
    );
  });
}

export function forbidden(message: string): Problem {
  return new Problem(403, 'forbidden', message);
}

export function demand(holder: Holder, permission: Permission, whose: Whose = {}): void {
  if (holdsOver(holder, permission, whose)) return;
  const where = whose.team === undefined ? '' : ` in the team "${whose.team}"`;
  throw forbidden(`This needs the permission ${permission}${where}.`);
}
