// How config:apply and preflight put their findings in words.
import { hashInstructions } from '../../core/connectors/instructions.ts';
import type { Connector } from '../../core/connectors/model.ts';
import type { Change } from '../../core/config/changes.ts';
import type { Probe } from '../../core/connectors/probe.ts';
import { SINGULAR } from '../../core/organization/draft.ts';
import type { Snapshot } from '../../core/organization/snapshot.ts';
import { stateOf, type Tool, TOOL_STATES } from '../../core/tools/model.ts';
import { compareNames, counted } from '../../core/words.ts';

const MAX_NAMED = 20;

function nameSome(names: string[]): string {
  const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : '';
  return names.toSorted(compareNames).slice(0, MAX_NAMED).join(', ') + more;
}

export function changeLines(changes: Change[]): string[] {
  const groups = Map.groupBy(changes, ({ verb, kind }) =>
    kind === 'governance'
      ? "change the organization's rules or capture"
      : `${verb} ${SINGULAR[kind]}`,
  );
  return [...groups].map(([what, group]) =>
    group[0]?.kind === 'governance'
      ? `  ${what}`
      : `  ${what}${group.length > 1 ? 's' : ''} ${nameSome(group.map(({ id }) => id))}`,
  );
}

/** What a check found, with a warning for each declared tool that agents will not get. */
export function discoveryReport(
  snapshot: Snapshot,
  name: string,
  probe: Probe,
): { lines: string[]; warnings: string[] } {
  if (!probe.ok) {
    const { code, message } = probe.error;
    return { lines: [], warnings: [`warning: Connector ${name} failed (${code}). ${message}`] };
  }
  const tools = snapshot.toolsByConnector.all(name);
  const byState = Map.groupBy(tools, stateOf);
  const states = TOOL_STATES.flatMap((state) =>
    byState.has(state) ? `${byState.get(state)?.length} ${state}` : [],
  );
  const { line, warning } = instructionsReport(snapshot.connectors.get(name));
  const undeclared = byState.get('undeclared')?.map((tool) => tool.name);
  return {
    lines: [
      `${name}: discovered ${counted(probe.tools.length, 'tool')}${states.length > 0 ? ` (${states.join(', ')})` : ''}.`,
      ...(undeclared ? [`  undeclared: ${nameSome(undeclared)}`] : []),
      ...(line ? [line] : []),
    ],
    warnings: [...tools.flatMap(warningOn), ...(warning ? [warning] : [])],
  };
}

function warningOn(tool: Tool): string[] {
  const { id, declaration, discovered } = tool;
  const state = stateOf(tool);
  if (!declaration || state === 'matched' || state === 'disabled') return [];
  if (!discovered) return [`warning: Tool ${id} is missing: the server does not list it.`];
  if (state === 'invalid') return [`warning: Tool ${id} is invalid. ${discovered.fault}`];
  return [
    `warning: Tool ${id} has schema drift: declared ${declaration.hash}, discovered ${discovered.hash}.`,
  ];
}

/** As with a tool, it is a warning only if the file approves another version. */
function instructionsReport(connector: Connector | undefined): { line?: string; warning?: string } {
  const found = connector?.discovery?.instructions;
  if (!connector || found === undefined || found === connector.instructions) return {};
  const [declared, discovered] = [connector.instructionsHash, hashInstructions(found)];
  return declared === undefined
    ? {
        line: `  instructions to review on its page in the console: instructionsHash: ${discovered}`,
      }
    : {
        warning: `warning: The instructions of ${connector.id} have changed: declared ${declared}, discovered ${discovered}.`,
      };
}
