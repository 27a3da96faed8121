import { page } from '$app/state';
import type { Permission, Person } from './api/types.ts';

export function signedInPerson(): Person | undefined {
  return page.data.person as Person | undefined;
}

export function can(permission: Permission): boolean {
  return signedInPerson()?.permissions.includes(permission) ?? false;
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
