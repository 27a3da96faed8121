import { hashInstructions } from '../connectors/instructions.ts';
import type { Connector } from '../connectors/model.ts';
import { canonicalJson } from '../json/canonical.ts';
import { Problem } from '../problem.ts';
import type { Tool } from '../tools/model.ts';
import type { Draft } from './draft.ts';

/**
 * Refuses a change that would open up what no reviewed file has. Closing things down stays
 * possible, and so does discovery, which approves nothing.
 */
export function refuseDeclarations(draft: Draft): void {
  const { before } = draft;
  for (const { kind, id } of draft.writes) {
    const connector = kind === 'connectors' && draft.get(kind, id);
    // A connector that is pointed at another server gets a new uid.
    if (connector && connector.uid !== before.connectors.get(id)?.uid)
      refuse('Connectors are added');
    if (connector && approvesInstructions(before.connectors.get(id), connector))
      refuse("A server's instructions are approved");
    const model = kind === 'models' && draft.get(kind, id);
    if (model && model.baseUrl !== before.models.get(id)?.baseUrl) refuse('Models are added');
    const tool = kind === 'tools' && draft.get(kind, id);
    if (tool && isDeclaredAnew(before.tools.get(id), tool))
      refuse('Tools are approved and classified');
  }
}

/** Discovery fills in the text that a file has approved by its hash. */
function approvesInstructions(was: Connector | undefined, is: Connector): boolean {
  if (is.instructions === undefined || is.instructions === was?.instructions) return false;
  return hashInstructions(is.instructions) !== is.instructionsHash;
}

function isDeclaredAnew(was: Tool | undefined, is: Tool): boolean {
  if (!is.declaration) return false;
  const decided = (tool?: Tool) => canonicalJson({ ...tool?.declaration, definition: undefined });
  return decided(was) !== decided(is) || (was?.disabled === true && !is.disabled);
}

function refuse(what: string): never {
  throw Problem.conflict(
    'files_only',
    `${what} only through the organization's file, because SLUICE_FILES_ONLY is set: change the file and apply it.`,
  );
}
