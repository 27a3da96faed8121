import type { Body, TestedServer } from '../api/types.ts';
import { managesSettings } from '../session.ts';
import { type Kind, kindOf, usualApproval } from './kind.ts';

export interface Tick {
  tool: TestedServer['tools'][number];
  ticked: boolean;
  /** An invalid tool has none. */
  kind?: Kind;
  /** It is not the version that an earlier test showed. */
  changed: boolean;
}

/** After a second test, choices stand for the tools that are the same; any other starts unticked. */
export function ticksFor(tools: TestedServer['tools'], earlier?: Tick[]): Tick[] {
  const earlierByHash = new Map(earlier?.map((tick) => [tick.tool.hash, tick]));
  return tools.map((tool) => {
    const same = tool.hash === null ? undefined : earlierByHash.get(tool.hash);
    if (same) return { ...same, tool };
    const changed = earlier !== undefined && tool.hash !== null;
    return { tool, ticked: tool.ticked && !changed, kind: kindOf(tool), changed };
  });
}

export function approvedTools(ticks: Tick[]): Body<'POST /api/connectors'>['tools'] {
  return ticks.flatMap(({ tool: { name, hash }, ticked, kind }) => {
    if (!ticked || !kind || !hash) return [];
    if (!managesSettings()) return { name, hash };
    // Left out, the approval follows the classification if that is changed later.
    const approval =
      kind.approval === usualApproval(kind.classification) ? undefined : kind.approval;
    return { name, hash, ...kind, approval };
  });
}
