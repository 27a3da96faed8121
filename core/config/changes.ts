import type { Draft } from '../organization/draft.ts';
import type { Kind, Write } from '../organization/snapshot.ts';
import type { Tool } from '../tools/model.ts';
import { canonicalJson } from '../json/canonical.ts';
import { type Governance, governanceOf } from '../organization/governance.ts';

/** One line of what an apply does. It names things, and never their values. */
export interface Change {
  verb: 'add' | 'change' | 'take over' | 'remove';
  kind: Kind;
  id: string;
}

export function changesOf(draft: Draft): Change[] {
  return draft.writes.flatMap((write) => {
    const { kind, id } = write;
    const [was, is] = statedParts(draft, write);
    if (canonicalJson(was) === canonicalJson(is)) return [];
    const changesHands = sourceOf(was) === 'console' && sourceOf(is) === 'file';
    const verb = !is ? 'remove' : !was ? 'add' : changesHands ? 'take over' : 'change';
    return { verb, kind, id };
  });
}

/** A row before and after, without what discovery and the apply itself put there. */
function statedParts({ before }: Draft, { kind, id, row }: Write): (object | undefined)[] {
  if (kind === 'governance')
    return [governanceOf(before), row as Governance].map((governance) => ({
      ...governance,
      appliedFile: undefined,
    }));
  if (kind !== 'tools') return [before[kind].get(id), row];
  return [before.tools.get(id), row as Tool | undefined].map(
    (tool) =>
      tool?.declaration && { ...tool.declaration, definition: undefined, disabled: tool.disabled },
  );
}

function sourceOf(row: object | undefined): unknown {
  return row && 'source' in row ? row.source : undefined;
}
