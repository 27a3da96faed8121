import { page } from '$app/state';
import type { Permission, Person } from './api/types.ts';

/** Whose an agent, a request, an approval or a connector is. */
interface Whose {
  team?: string | null;
  owner?: string | null;
}

export function signedInPerson(): Person | undefined {
  return page.data.person as Person | undefined;
}

/** Whether they hold it across the whole organization. */
export function can(permission: Permission): boolean {
  return signedInPerson()?.permissions.includes(permission) ?? false;
}

/** Whether they hold it over this: everywhere, in its team, or as its owner. */
export function canOver(permission: Permission, { team, owner }: Whose): boolean {
  const person = signedInPerson();
  const inTeam = person?.teams.find((own) => own.team === team)?.permissions ?? [];
  const asOwner = person && person.id === owner ? person.own_permissions : [];
  return can(permission) || [...inTeam, ...asOwner].includes(permission);
}

export function canInSomeTeam(permission: Permission): boolean {
  const teams = signedInPerson()?.teams ?? [];
  return can(permission) || teams.some(({ permissions }) => permissions.includes(permission));
}

export function canAnywhere(permission: Permission): boolean {
  return canInSomeTeam(permission) || canOver(permission, { owner: signedInPerson()?.id });
}

export function managesSettings(): boolean {
  return can('organization.settings.manage');
}

export function managesConnector({ owner }: Whose): boolean {
  return canOver('connectors.manage', { owner });
}

export function signInAddress({ pathname, search }: Pick<URL, 'pathname' | 'search'>): string {
  return pathname === '/' ? '/sign-in' : `/sign-in?next=${encodeURIComponent(pathname + search)}`;
}

/** Where to go after sign-in. A link cannot make it another site. */
export function addressAfterSignIn(signInUrl: string): string {
  const { origin, searchParams } = new URL(signInUrl);
  const next = URL.parse(searchParams.get('next') ?? '/', origin);
  return next?.origin === origin ? next.href : '/';
}
