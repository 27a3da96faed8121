import { callableTools, verdictOn } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import { WAIT_TOOL } from '../approvals/wait-tool.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { searchTools } from '../search/definitions.ts';
import { compiled } from '../tools/compiled.ts';

/** The tools that an agent may call, from their approved copies, as the JSON text of an array. */
export function toolListJson(
  snapshot: Snapshot,
  agent: Agent,
  era: 'modern' | 'legacy',
  bridge?: string,
): string {
  const connectors =
    bridge === undefined
      ? snapshot.connectors.all()
      : [snapshot.connectors.get(bridge) ?? []].flat();
  const tools = callableTools(snapshot, agent, connectors);
  const naming = bridge === undefined ? 'publicName' : 'name';
  const definitions =
    agent.toolSearch && bridge === undefined
      ? searchTools(tools).map((tool) => JSON.stringify(tool))
      : tools.map((tool) => compiled(tool).listed(naming, era));
  if (tools.some((tool) => verdictOn(agent, tool.declaration) === 'approve'))
    definitions.push(JSON.stringify(WAIT_TOOL));
  return `[${definitions.join(',')}]`;
}
