/** The first owner's id is fixed, so that the admin token can act for them before they sign up. */
export const OWNER_ID = 'owner';

/** What can be held within one team, as well as across the organization. */
export const TEAM_PERMISSIONS = [
  'team.allowance.manage',
  'team.members.manage',
  'agents.manage',
  'approvals.decide',
  'requests.read',
  'requests.content.read',
] as const;

/** What a person can be given beyond their role. */
export const GRANTABLE_PERMISSIONS = [
  'organization.settings.manage',
  'people.manage',
  'trail.read',
  ...TEAM_PERMISSIONS,
] as const;

export const PERMISSIONS = [
  'catalog.read',
  'connectors.manage',
  // Whoever chooses the identity provider can sign in as anyone, so only owners hold this.
  'sign_in.manage',
  ...GRANTABLE_PERMISSIONS,
] as const;

export const ROLES = ['owner', 'admin', 'member'] as const;
export const TEAM_ROLES = ['admin', 'member'] as const;

export type Permission = (typeof PERMISSIONS)[number];
export type Role = (typeof ROLES)[number];
export type TeamRole = (typeof TEAM_ROLES)[number];

export interface Membership {
  team: string;
  role: TeamRole;
  /** Beyond what the role holds, within this team. */
  permissions: (typeof TEAM_PERMISSIONS)[number][];
}

/** All that decides what someone may do. A team admin is a member with that role in a team. */
export interface Standing {
  role: Role;
  teams: Membership[];
  /** Beyond what the role holds, across the organization. */
  permissions: (typeof GRANTABLE_PERMISSIONS)[number][];
}

/** An invitation or a password reset: whoever opens it chooses the person's password, once. */
interface JoinLink {
  tokenHash: string;
  expiresAt: string;
  /** The person who made it, and so knows it. None for the operator. */
  by?: string;
}

export interface Person extends Standing {
  id: string;
  uid: string;
  createdAt: string;
  name: string;
  /** In lower case. */
  email: string;
  joinedAt?: string;
  passwordHash?: string;
  /** Who they are to the identity provider. */
  identity?: { issuer: string; subject: string };
  link?: JoinLink;
  /** Those who could be holding this account, because its link passed through their hands. */
  sponsors?: string[];
  /** Each session carries it, so a new one ends them all in the same write. */
  sessionStamp: string;
}

/** A person's own bearer token for the admin API. It can do what they can do at the time. */
export interface ApiToken {
  id: string;
  uid: string;
  createdAt: string;
  person: string;
  name: string;
  tokenHash: string;
  /** The token's last characters, to tell tokens apart by. */
  hint: string;
  expiresAt?: string;
}

/** Whoever is making an admin request. */
export interface Principal extends Standing {
  id: string;
  name: string;
  email?: string;
  via: 'session' | 'api_token' | 'admin_token';
  /** The API token, if they sent one. */
  token?: Pick<ApiToken, 'id' | 'name'>;
}

const NOT_FOR_ADMINS = new Set<Permission>(['sign_in.manage', 'requests.content.read']);

export const BY_ROLE: Record<Role, readonly Permission[]> = {
  owner: PERMISSIONS,
  admin: PERMISSIONS.filter((permission) => !NOT_FOR_ADMINS.has(permission)),
  member: ['catalog.read'],
};

/** Whether they hold it across the whole organization. */
export function holds(standing: Standing, permission: Permission): boolean {
  const held: Permission[] = [...BY_ROLE[standing.role], ...standing.permissions];
  // Connectors are the larger part of the settings.
  return held.includes(
    permission === 'connectors.manage' ? 'organization.settings.manage' : permission,
  );
}
