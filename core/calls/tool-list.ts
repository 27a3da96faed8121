import { LRUCache } from 'lru-cache';
import { callableTools, grantsVersion, verdictOn } from '../access/grants.ts';
import type { Agent } from '../access/model.ts';
import { WAIT_TOOL } from '../approvals/wait-tool.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { searchTools } from '../search/definitions.ts';
import { compiled } from '../tools/compiled.ts';

type Era = 'modern' | 'legacy';

const MAX_KEPT_CHARACTERS = 16 * 1024 * 1024;

const kept = new WeakMap<Snapshot, { version: number; lists: LRUCache<string, string> }>();

/** The tools that an agent may call, from their approved copies, as the JSON text of an array. */
export function toolListJson(snapshot: Snapshot, agent: Agent, era: Era, bridge?: string): string {
  const lists = listsOf(snapshot);
  const key = era + listKey(snapshot, agent, bridge);
  let json = lists.get(key);
  if (json === undefined) lists.set(key, (json = writeList(snapshot, agent, era, bridge)));
  return json;
}

/** All of an agent that bears on its list, so that agents which are granted alike share one. */
export function listKey(snapshot: Snapshot, agent: Agent, bridge: string | undefined): string {
  const { team, policy, authority, toolSearch, owner = '' } = agent;
  const personal = snapshot.connectorsByOwner.one(owner) && owner;
  // An agent can make up any number of bridges, and all of them are empty.
  const door = bridge && (snapshot.connectors.get(bridge)?.id ?? '');
  return JSON.stringify([door, team, policy, authority, toolSearch, personal]);
}

function listsOf(snapshot: Snapshot): LRUCache<string, string> {
  const version = grantsVersion(snapshot);
  const known = kept.get(snapshot);
  if (known?.version === version) return known.lists;
  const lists = new LRUCache<string, string>({
    maxSize: MAX_KEPT_CHARACTERS,
    sizeCalculation: (json, key) => json.length + key.length,
  });
  kept.set(snapshot, { version, lists });
  return lists;
}

function writeList(snapshot: Snapshot, agent: Agent, era: Era, bridge?: string): string {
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
