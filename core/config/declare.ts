// Turns what discovery found into the `tools:` block of a connector. It stores nothing.
import { rowOrNotFound } from '../organization/draft.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { byId } from '../organization/table.ts';
import { Problem } from '../problem.ts';
import {
  type Classification,
  type Declaration,
  defaultActionType,
  stateOf,
  type Tool,
  toolId,
} from '../tools/model.ts';
import { suggestionFor } from '../tools/review.ts';
import { toolEntry } from './entries.ts';
import { writeYaml } from './write-yaml.ts';

export interface Choice {
  name: string;
  /** Left out, a drifted tool keeps its own and a new one starts as suggested. */
  classification?: Classification;
}

/** @param choices left out, every new and drifted tool is chosen */
export function declareTools(
  snapshot: Snapshot,
  connector: string,
  choices?: Choice[],
): { yaml: string; omitted: string[] } {
  // Every declared tool would count as missing, and pasting the block would delete them all.
  if (!rowOrNotFound(snapshot, 'connectors', connector).discovery) {
    throw Problem.conflict(
      'not_discovered',
      `Connector "${connector}" has not been discovered yet; refresh its connection first.`,
    );
  }
  const unlisted = choices?.find(({ name }) => !snapshot.tools.get(toolId(connector, name)));
  if (unlisted) throw Problem.invalid(`The server does not list a tool "${unlisted.name}".`);

  const chosen = choices && new Map(choices.map((choice) => [choice.name, choice]));
  const tools = byId(snapshot.toolsByConnector.all(connector));
  const entries = tools
    .filter((tool) => tool.discovered)
    .flatMap((tool) => {
      const choice = chosen ? chosen.get(tool.name) : { name: tool.name };
      const declaration = (choice && declaredAnew(tool, choice)) ?? tool.declaration;
      return declaration ? toolEntry(tool, declaration) : [];
    });
  return {
    yaml: writeYaml({ tools: entries }),
    omitted: tools.filter((tool) => !tool.discovered).map((tool) => tool.name),
  };
}

/** @returns nothing for a tool that is neither new nor drifted */
function declaredAnew(tool: Tool, choice: Choice): Declaration | undefined {
  const { discovered, declaration } = tool;
  const state = stateOf(tool);
  if (discovered?.hash === undefined || (state !== 'undeclared' && state !== 'drift'))
    return undefined;
  const start = declaration ?? suggestionFor(discovered);
  const classification = choice.classification ?? start.classification;
  return {
    ...declaration,
    hash: discovered.hash,
    classification,
    actionType:
      classification === start.classification
        ? start.actionType
        : defaultActionType(classification),
  };
}
