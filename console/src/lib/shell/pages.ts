// Which pages are open to the viewer, and which link of the sidebar each belongs to.
import {
  ACCOUNT,
  CONNECTIONS,
  type ConsolePage,
  NAVIGATION,
  type NavigationLink,
} from '../navigation.ts';
import { can, canAnywhere } from '../session.ts';

const PAGES = [...NAVIGATION.flatMap(({ links }) => links), CONNECTIONS, ACCOUNT].flatMap(
  (link) => [link, ...(link.beneath ?? []).map((page) => ({ ...page, icon: link.icon }))],
);

const isAtOrUnder = (href: string, pathname: string) => `${pathname}/`.startsWith(`${href}/`);

export function mayOpen({ permission, scoped }: ConsolePage): boolean {
  return !permission || (scoped ? canAnywhere : can)(permission);
}

export function openPages(): NavigationLink[] {
  return PAGES.filter(mayOpen);
}

export function isCurrent(link: NavigationLink, pathname: string): boolean {
  const { href, beneath = [], covers = [] } = link;
  return [href, ...beneath.map((page) => page.href), ...covers].some((one) =>
    isAtOrUnder(one, pathname),
  );
}

/** @returns the permission that the viewer lacks for this address, as when someone sent them it */
export function lackedFor(pathname: string): ConsolePage['permission'] {
  return PAGES.find((page) => isAtOrUnder(page.href, pathname) && !mayOpen(page))?.permission;
}
