import type { ConnectorSummary, Item } from '../api/types.ts';
import { compareNames } from '../format.ts';

export type ToolSet = Item<'GET /api/tool-sets'>;

/** What a picker offers of one connector. */
export interface Offer {
  connector: string;
  tools: string[];
}

export interface Holder {
  team: string;
  /** For an agent: what its team is allowed, and whose personal agent it is. */
  allowance?: string[];
  owner?: string | null;
}

export const wholeConnector = (connector: string): string => `connector:${connector}`;
export const oneTool = (connector: string, tool: string): string => `tool:${connector}/${tool}`;

/** An allowance with the members of its tool sets spelled out. */
function reachOf(allowance: string[], toolSets: ToolSet[]): Set<string> {
  const named = new Set(allowance);
  const members = toolSets.flatMap(({ resource, tools }) => (named.has(resource) ? tools : []));
  return named.union(new Set(members.map(({ resource }) => resource)));
}

/** The grants that would have an effect for a team, or for one of its agents. */
export function offersFor(
  connectors: ConnectorSummary[],
  toolSets: ToolSet[],
  { team, allowance, owner }: Holder,
): Offer[] {
  const allowed = allowance && reachOf(allowance, toolSets);
  return connectors
    .toSorted((a, b) => compareNames(a.name, b.name))
    .flatMap(({ name: connector, eligible_tools: tools, ...scoped }) => {
      if (scoped.scope === 'personal')
        return owner && scoped.owner === owner ? { connector, tools } : [];
      if (scoped.scope === 'team' && scoped.team !== team) return [];
      if (!allowed || allowed.has(wholeConnector(connector))) return { connector, tools };
      const some = tools.filter((tool) => allowed.has(oneTool(connector, tool)));
      return some.length > 0 ? { connector, tools: some } : [];
    });
}

/** For an agent, those that its team names, or that hold a tool which it could be given. */
export function toolSetsFor(
  toolSets: ToolSet[],
  offers: Offer[],
  { allowance }: Holder,
): ToolSet[] {
  if (!allowance) return toolSets;
  const offered = new Set(offers.flatMap(resourcesOf));
  return toolSets.filter(
    ({ resource, tools }) =>
      allowance.includes(resource) || tools.some((tool) => offered.has(tool.resource)),
  );
}

export function resourcesOf({ connector, tools }: Offer): string[] {
  return [wholeConnector(connector), ...tools.map((tool) => oneTool(connector, tool))];
}

export function withGrant(grants: string[], resource: string, isGranted: boolean): string[] {
  const others = grants.filter((grant) => grant !== resource);
  return isGranted ? [...others, resource] : others;
}
