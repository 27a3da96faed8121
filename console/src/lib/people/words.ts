import type { Item, Permission, Reply } from '../api/types.ts';
import type { Tone } from '../ui/types.ts';

export type Account = Reply<'GET /api/account'>;
export type Standing = Pick<Account, 'role' | 'teams' | 'permissions'>;
export type Membership = Standing['teams'][number];
export type Member = Item<'GET /api/teams/{id}/members'>;

type Words<Value extends string> = Record<Value, { label: string; hint: string; tone?: Tone }>;

export const ROLES: Words<Account['role']> = {
  member: {
    label: 'Member',
    hint: 'Makes personal agents in their teams, adds personal connectors, and sees their own calls.',
  },
  admin: {
    label: 'Admin',
    tone: 'accent',
    hint: 'Manages connectors, teams, agents and people, and decides approvals.',
  },
  owner: {
    label: 'Owner',
    tone: 'accent',
    hint: 'An admin who also reads captured content, sets up single sign-on and manages owners.',
  },
};

export const TEAM_ROLES: Words<Membership['role']> = {
  member: { label: 'Member', hint: 'Makes personal agents that use the team’s allowance.' },
  admin: {
    label: 'Team admin',
    tone: 'accent',
    hint: 'Manages the team’s allowance, members and agents, reads its calls and decides its approvals.',
  },
};

export const PERMISSIONS: Record<Permission, string> = {
  'catalog.read': 'See the catalog',
  'connectors.manage': 'Manage connectors',
  'sign_in.manage': 'Set up single sign-on',
  'organization.settings.manage': 'Manage connectors, tools and settings',
  'people.manage': 'Manage people',
  'trail.read': 'Read the admin trail',
  'team.allowance.manage': 'Change allowances',
  'team.members.manage': 'Manage team members',
  'agents.manage': 'Manage agents',
  'approvals.decide': 'Decide approvals',
  'requests.read': 'Read requests and spend',
  'requests.content.read': 'Read captured content',
};

export function standingOf({ role, teams, permissions }: Standing): Standing {
  return JSON.parse(JSON.stringify({ role, teams, permissions })) as Standing;
}

export function signInWays({ status, has_password, uses_sso }: Account): string {
  if (status === 'invited') return 'Has not joined yet';
  const ways = [uses_sso && 'Single sign-on', has_password && 'Password'].filter(Boolean);
  return ways.join(' · ') || 'Waits for a new password';
}
