import type { ConnectorSummary } from '../api/types.ts';

/** What a picker offers of one connector. */
export interface Offer {
  connector: string;
  tools: string[];
}

interface Holder {
  team: string;
  /** For an agent: what its team is allowed, and whose personal agent it is. */
  allowance?: string[];
  owner?: string | null;
}

export const wholeConnector = (connector: string): string => `connector:${connector}`;
export const oneTool = (connector: string, tool: string): string => `tool:${connector}/${tool}`;

/** The grants that would have an effect for a team, or for one of its agents. */
export function offersFor(
  connectors: ConnectorSummary[],
  { team, allowance, owner }: Holder,
): Offer[] {
  const allowed = new Set(allowance);
  // A tool set's members are not known here, so with one in the allowance nothing is left out.
  const isLimited =
    allowance !== undefined && !allowance.some((entry) => entry.startsWith('toolset:'));
  return connectors
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .flatMap(({ name: connector, eligible_tools: tools, ...scoped }) => {
      if (scoped.scope === 'personal')
        return owner && scoped.owner === owner ? { connector, tools } : [];
      if (scoped.scope === 'team' && scoped.team !== team) return [];
      if (!isLimited || allowed.has(wholeConnector(connector))) return { connector, tools };
      const some = tools.filter((tool) => allowed.has(oneTool(connector, tool)));
      return some.length > 0 ? { connector, tools: some } : [];
    });
}

export function withGrant(grants: string[], resource: string, isGranted: boolean): string[] {
  const others = grants.filter((grant) => grant !== resource);
  return isGranted ? [...others, resource] : others;
}
