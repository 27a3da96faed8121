import { NAVIGATION, type NavigationLink } from '../navigation.ts';
import { can, canAnywhere } from '../session.ts';

type Guarded = Pick<NavigationLink, 'href' | 'permission' | 'scoped'>;

const PAGES: Guarded[] = [
  ...NAVIGATION.flatMap(({ links }) => links),
  { href: '/people/single-sign-on', permission: 'sign_in.manage' },
  ...['/add-team', '/add-model', '/add-local-server', '/import', '/catalog-sources'].map(
    (href): Guarded => ({
      href,
      permission: 'organization.settings.manage',
    }),
  ),
];

export function mayOpen({ permission, scoped }: Guarded): boolean {
  return !permission || (scoped ? canAnywhere : can)(permission);
}

/** @returns the permission that the viewer lacks for this address, as when someone sent them it */
export function lackedFor(pathname: string): Guarded['permission'] {
  return PAGES.find((page) => `${pathname}/`.startsWith(`${page.href}/`) && !mayOpen(page))
    ?.permission;
}
