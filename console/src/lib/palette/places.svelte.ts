// Everything that the palette can lead to. The lists are read only while it is open.
import Bot from '@lucide/svelte/icons/bot';
import Plug from '@lucide/svelte/icons/plug';
import Sparkles from '@lucide/svelte/icons/sparkles';
import UserRound from '@lucide/svelte/icons/user-round';
import Users from '@lucide/svelte/icons/users';
import Wrench from '@lucide/svelte/icons/wrench';
import { toolAddress } from '../access/addresses.ts';
import { read, readAll } from '../api/queries.ts';
import { matches } from '../format.ts';
import { can, canAnywhere, managesConnector } from '../session.ts';
import { openPages } from '../shell/pages.ts';
import type { Icon } from '../ui/types.ts';

export interface Place {
  kind: string;
  icon: Icon;
  label: string;
  href: string;
  note?: string;
}

const MOST_OF_A_KIND = 6;
const LONGEST_SEARCH = 64;

/** The very name first, then names that begin so, then the rest. */
function rankOf({ label }: Place, search: string): number {
  const name = label.toLowerCase();
  return name === search ? 0 : name.startsWith(search) ? 1 : 2;
}

export function findPlaces(typed: () => string): { found: Place[]; isReading: boolean } {
  const search = $derived(typed().trim().toLowerCase());
  const listing = () => ({ enabled: can('catalog.read') });
  const searching = (isAllowed: boolean, order?: 'closest') => ({
    query: { search: search.slice(0, LONGEST_SEARCH), limit: 100, order },
    enabled: isAllowed && search !== '',
    keepsLast: true,
  });
  const connectors = readAll('GET /api/connectors', () => ({
    ...listing(),
    query: { per_section: 0 },
  }));
  const teams = readAll('GET /api/teams', listing);
  const models = readAll('GET /api/models', listing);
  const agents = read('GET /api/agents', () => searching(canAnywhere('agents.manage'), 'closest'));
  const people = read('GET /api/people', () => searching(can('people.manage')));

  const pages = openPages().map(({ label, href, icon }) => ({ kind: 'Page', label, href, icon }));
  const kinds: Place[][] = $derived([
    pages,
    (connectors.data ?? []).map((one) => ({
      kind: 'Connector',
      icon: Plug,
      label: one.name,
      href: managesConnector(one)
        ? `/connectors/${one.name}`
        : `/connectors?installed=all&q=${one.name}`,
    })),
    (agents.data?.items ?? []).map(({ name }) => ({
      kind: 'Agent',
      icon: Bot,
      label: name,
      href: `/agents/${name}`,
    })),
    (teams.data ?? []).map(({ id, name }) => ({
      kind: 'Team',
      icon: Users,
      label: name,
      note: id,
      href: `/teams/${id}`,
    })),
    (models.data ?? []).map(({ id }) => ({
      kind: 'Model',
      icon: Sparkles,
      label: id,
      href: `/models/${id}`,
    })),
    (people.data?.items ?? []).map(({ id, name, email }) => ({
      kind: 'Person',
      icon: UserRound,
      label: name,
      note: email,
      href: `/people/${id}`,
    })),
    (connectors.data ?? []).flatMap(({ name: connector, eligible_tools: tools }) =>
      tools.map((name) => ({
        kind: 'Tool',
        icon: Wrench,
        label: name,
        note: connector,
        href: toolAddress({ connector, name }),
      })),
    ),
  ]);

  const byRank = (a: Place, b: Place) => rankOf(a, search) - rankOf(b, search);
  // A tool may be typed as `crm/refund` or as `crm__refund`.
  const words = $derived(search.replace(/\/|__/, ' '));
  const bestOf = (places: Place[]) =>
    places
      .filter(({ label, note }) => matches(words, label, note))
      .toSorted(byRank)
      .slice(0, MOST_OF_A_KIND);
  const found = $derived(search ? kinds.flatMap(bestOf).toSorted(byRank) : pages);

  return {
    get found() {
      return found;
    },
    get isReading() {
      return [connectors, teams, models, agents, people].some(({ isFetching }) => isFetching);
    },
  };
}
