import type { Connector } from '../connectors/model.ts';
import type { Draft } from '../organization/draft.ts';
import type { Listing } from './listing.ts';
import { type Tool, toolId } from './model.ts';
import { choosePublicName, hasPlainName } from './public-name.ts';

/** Brings a connector's tools in line with what its server now lists. It approves nothing. */
export function reconcileTools(draft: Draft, connector: Connector, listings: Listing[]): void {
  const listed = new Map(listings.map(({ name, discovered }) => [name, discovered]));
  const isNew = connector.discovery ? true : undefined;
  const known = new Set(draft.toolsOf(connector.id).map((tool) => tool.name));

  for (const tool of withTools(draft, connector.id, [...listed.keys()])) {
    const discovered = listed.get(tool.name);
    const differs = connector.discovery && discovered?.hash !== tool.discovered?.hash;
    const changedAt = differs ? new Date().toISOString() : tool.changedAt;
    putTool(draft, {
      ...tool,
      discovered,
      changedAt,
      isNew: known.has(tool.name) ? tool.isNew : isNew,
    });
  }
}

/** A connector's tools, and an empty one with a public name of its own for each name it lacks. */
export function withTools(draft: Draft, connector: string, names: string[]): Tool[] {
  const tools = draft.toolsOf(connector);
  const taken = new Set(tools.map((tool) => tool.publicName));
  const lacking = new Set(names).difference(new Set(tools.map((tool) => tool.name)));
  // Plain names choose first, so that the order of a list cannot change who gets which.
  const rank = (name: string) => (hasPlainName(connector, name) ? 0 : 1);
  for (const name of [...lacking].toSorted().toSorted((a, b) => rank(a) - rank(b))) {
    const publicName = choosePublicName(connector, name, taken);
    taken.add(publicName);
    tools.push({ id: toolId(connector, name), connector, name, publicName });
  }
  return tools;
}

/** Pins the definition at the first match, and drops a tool that neither side speaks of. */
export function putTool(draft: Draft, tool: Tool): void {
  const { declaration, discovered } = tool;
  if (!declaration && !discovered) return draft.remove('tools', tool.id);
  const firstMatch =
    declaration && !declaration.definition && declaration.hash === discovered?.hash;
  draft.put(
    'tools',
    firstMatch
      ? { ...tool, declaration: { ...declaration, definition: discovered.definition } }
      : tool,
  );
}
