// Finds the servers in a document, wherever its client keeps them.
import type { Node } from 'jsonc-parser';
import { membersOf } from './document.ts';
import { COMMAND_KEYS, URL_KEYS } from './settings.ts';

export const KEYS_LOOKED_FOR =
  'Sluice looks for "mcpServers", "servers", "mcp.servers", "mcp" and "context_servers", and for entries with a "command" or a "url".';

/** Editor extensions put their own name in front, as in `amp.mcpServers`. */
const LIST_KEY = /(?:^|\.)(?:mcp[-_.]?servers|context_servers|modelContextProtocolServers)$/i;

export interface Located {
  /** Left out for an entry that stands alone or in an array. */
  name?: string;
  project?: string;
  node: Node;
}

export interface Locations {
  /** True even if the list is empty. */
  hasList: boolean;
  entries: Located[];
  inputs: Node[];
}

export function locateServers(root: Node): Locations {
  const found: Locations = { hasList: false, entries: [], inputs: [] };

  const search = (node: Node, path: string[]): void => {
    for (const [key, value] of membersOf(node)) {
      if (key === 'inputs') found.inputs.push(value);
      if (!isList(key, value, path)) {
        search(value, [...path, key]);
        continue;
      }
      found.hasList = true;
      const project = path[0] === 'projects' ? path[1] : undefined;
      for (const entry of entriesOf(value)) found.entries.push({ ...entry, project });
    }
  };
  search(root, []);
  if (found.hasList) return found;

  const entries = isEntry(root) ? [{ node: root }] : bareEntries(root);
  return { ...found, hasList: entries.length > 0, entries };
}

function isList(key: string, value: Node, path: string[]): boolean {
  if ((value.type !== 'object' && value.type !== 'array') || hasCommandOrUrl(value)) return false;
  if (key === 'servers') return path.length === 0 || path.at(-1) === 'mcp';
  if (key === 'mcp') return entriesOf(value).some(({ node }) => isEntry(node));
  return LIST_KEY.test(key);
}

function entriesOf(list: Node): Located[] {
  if (list.type === 'array') return (list.children ?? []).map((node) => ({ node }));
  return membersOf(list).flatMap(([name, node]) => {
    // A README's list, pasted whole into a file's own, ends up nested in it.
    if (LIST_KEY.test(name) && node.type === 'object' && !isEntry(node)) return entriesOf(node);
    const isRemark = node.type === 'string' && /^(?:[_$#]|\/\/|comment)/.test(name);
    return isRemark ? [] : [{ name, node }];
  });
}

/** Most members must be entries, or a package.json with a `repository.url` would pass for a list. */
function bareEntries(root: Node): Located[] {
  const members = entriesOf(root).filter(({ name }) => name !== 'inputs');
  const count = members.filter(({ node }) => isEntry(node)).length;
  const hasText = members.some(({ node }) => node.type === 'string');
  return count > (hasText ? members.length / 2 : 0) ? members : [];
}

function isEntry(node: Node): boolean {
  return (
    hasCommandOrUrl(node) ||
    membersOf(node).some(([key, value]) => key === 'transport' && isEntry(value))
  );
}

function hasCommandOrUrl(node: Node): boolean {
  return membersOf(node).some(([key, value]) => {
    if (URL_KEYS.includes(key)) return value.type === 'string';
    if (!COMMAND_KEYS.includes(key)) return false;
    return value.type !== 'object' || membersOf(value).some(([inner]) => inner === 'path');
  });
}
