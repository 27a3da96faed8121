import Activity from '@lucide/svelte/icons/activity';
import Bell from '@lucide/svelte/icons/bell';
import Bot from '@lucide/svelte/icons/bot';
import Boxes from '@lucide/svelte/icons/boxes';
import ChartColumn from '@lucide/svelte/icons/chart-column';
import CircleUser from '@lucide/svelte/icons/circle-user';
import FileCode from '@lucide/svelte/icons/file-code';
import House from '@lucide/svelte/icons/house';
import Inbox from '@lucide/svelte/icons/inbox';
import KeyRound from '@lucide/svelte/icons/key-round';
import Link2 from '@lucide/svelte/icons/link-2';
import Plug from '@lucide/svelte/icons/plug';
import ScanSearch from '@lucide/svelte/icons/scan-search';
import ScrollText from '@lucide/svelte/icons/scroll-text';
import ShieldCheck from '@lucide/svelte/icons/shield-check';
import Sparkles from '@lucide/svelte/icons/sparkles';
import UserRound from '@lucide/svelte/icons/user-round';
import Users from '@lucide/svelte/icons/users';
import Wallet from '@lucide/svelte/icons/wallet';
import type { Component } from 'svelte';
import type { Permission } from './api/types.ts';
import PendingCount from './approvals/PendingCount.svelte';
import InboxCount from './inbox/InboxCount.svelte';
import type { Icon } from './ui/types.ts';

export interface ConsolePage {
  label: string;
  href: string;
  permission?: Permission;
  /** Holding it within a team, or over one's own, is enough. */
  scoped?: true;
}

export interface NavigationLink extends ConsolePage {
  icon: Icon;
  /** The pages that are reached from this one. The palette lists them; the sidebar does not. */
  beneath?: ConsolePage[];
  /** Other paths whose pages count as part of this section. */
  covers?: string[];
  /** Shown at the end of the link, such as a live count. */
  badge?: Component;
}

const MANAGE = 'organization.settings.manage';

export const NAVIGATION: { label?: string; links: NavigationLink[] }[] = [
  {
    links: [
      { label: 'Home', href: '/', icon: House },
      {
        label: 'Approvals',
        href: '/approvals',
        icon: ShieldCheck,
        permission: 'approvals.decide',
        scoped: true,
        badge: PendingCount,
      },
      {
        label: 'Inbox',
        href: '/inbox',
        icon: Inbox,
        permission: MANAGE,
        badge: InboxCount,
      },
    ],
  },
  {
    label: 'Tools',
    links: [
      {
        label: 'Connectors',
        href: '/connectors',
        covers: ['/tools'],
        beneath: [
          { label: 'Add connector', href: '/add-connector' },
          { label: 'Add local server', href: '/add-local-server', permission: MANAGE },
          { label: 'Import connectors', href: '/import', permission: MANAGE },
          { label: 'Catalog sources', href: '/catalog-sources', permission: MANAGE },
        ],
        icon: Plug,
        permission: 'catalog.read',
      },
      { label: 'Tool sets', href: '/tool-sets', icon: Boxes, permission: 'catalog.read' },
      {
        label: 'Models',
        href: '/models',
        beneath: [{ label: 'Add model', href: '/add-model', permission: MANAGE }],
        icon: Sparkles,
        permission: 'catalog.read',
      },
      { label: 'Rules', href: '/rules', icon: ScanSearch, permission: MANAGE },
    ],
  },
  {
    label: 'Access',
    links: [
      {
        label: 'Teams',
        href: '/teams',
        beneath: [{ label: 'New team', href: '/add-team', permission: MANAGE }],
        icon: Users,
        permission: 'catalog.read',
      },
      {
        label: 'Agents',
        href: '/agents',
        beneath: [{ label: 'New agent', href: '/add-agent' }],
        icon: Bot,
        permission: 'agents.manage',
        scoped: true,
      },
      {
        label: 'Access check',
        href: '/access',
        icon: KeyRound,
        permission: 'agents.manage',
        scoped: true,
      },
    ],
  },
  {
    label: 'Observe',
    links: [
      {
        label: 'Overview',
        href: '/overview',
        icon: ChartColumn,
        permission: 'requests.read',
        scoped: true,
      },
      {
        label: 'Requests',
        href: '/requests',
        covers: ['/runs'],
        icon: Activity,
        permission: 'requests.read',
        scoped: true,
      },
      { label: 'Spend', href: '/spend', icon: Wallet, permission: 'requests.read', scoped: true },
    ],
  },
  {
    label: 'Organization',
    links: [
      {
        label: 'People',
        href: '/people',
        beneath: [
          { label: 'Single sign-on', href: '/people/single-sign-on', permission: 'sign_in.manage' },
        ],
        icon: UserRound,
        permission: 'people.manage',
      },
      {
        label: 'Notices',
        href: '/notices',
        icon: Bell,
        permission: 'approvals.decide',
        scoped: true,
      },
      { label: 'Configuration', href: '/configuration', icon: FileCode, permission: MANAGE },
      { label: 'Admin trail', href: '/trail', icon: ScrollText, permission: 'trail.read' },
    ],
  },
];

export const CONNECTIONS: NavigationLink = {
  label: 'My connections',
  href: '/connections',
  icon: Link2,
};
export const ACCOUNT: NavigationLink = {
  label: 'Your account',
  href: '/account',
  icon: CircleUser,
};
