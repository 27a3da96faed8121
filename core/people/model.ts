/** The first owner's id is fixed, so that the admin token can act for them before they sign up. */
export const OWNER_ID = 'owner';

export const PERMISSIONS = [
  'catalog.read',
  'organization.settings.manage',
  'team.allowance.manage',
  'agents.manage',
  'approvals.decide',
  'requests.read',
  'requests.content.read',
] as const;

export type Permission = (typeof PERMISSIONS)[number];

export interface Person {
  id: string;
  createdAt: string;
  name: string;
  /** In lower case. */
  email: string;
  passwordHash: string;
  permissions: 'all' | Permission[];
}

/** Whoever is making an admin request. */
export type Principal = Pick<Person, 'id' | 'name' | 'permissions'> & { email?: string };

export function holds(principal: Principal, permission: Permission): boolean {
  return principal.permissions === 'all' || principal.permissions.includes(permission);
}
