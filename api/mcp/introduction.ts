import { hasWholeConnector, reaches } from '../../core/access/grants.ts';
import type { Agent } from '../../core/access/model.ts';
import type { JsonObject } from '../../core/json/value.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';

const BRIDGED_CAPABILITIES = new Map<string, JsonObject>([
  ['prompts', { listChanged: true }],
  ['resources', { listChanged: true, subscribe: true }],
  ['completions', {}],
]);

/** What a door says of itself in `initialize` and `server/discover`. */
export function introduction(
  snapshot: Snapshot,
  agent: Agent,
  bridge: string | undefined,
): JsonObject {
  const capabilities: JsonObject = { tools: { listChanged: true }, logging: {} };
  if (bridge === undefined) return { capabilities };

  const connector = snapshot.connectors.get(bridge);
  if (!connector?.enabled || !reaches(snapshot, agent, connector)) {
    return {
      capabilities,
      instructions: 'This agent has been granted no connector at this address.',
    };
  }
  if (hasWholeConnector(snapshot, agent, connector)) {
    for (const name of connector.discovery?.capabilities ?? []) {
      capabilities[name] ??= BRIDGED_CAPABILITIES.get(name);
    }
  }
  return { capabilities, instructions: connector.instructions };
}
