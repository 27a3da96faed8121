// Turns a file into the writes of one change. Apply stores them; preflight only looks at them.
import { canonicalJson } from '../json/canonical.ts';
import type { Draft } from '../organization/draft.ts';
import { type Governance, governanceOf } from '../organization/governance.ts';
import type { Vault } from '../vault/vault.ts';
import type { OrganizationFile } from './file.ts';
import type { Findings } from './findings.ts';
import { Place } from './place.ts';
import { planAgents, planTeams } from './plan-access.ts';
import { planConnector } from './plan-connectors.ts';
import { planModel } from './plan-models.ts';
import { planRemovals } from './plan-removals.ts';
import { ownEntries, type Planning } from './planning.ts';
import type { Declared } from './schema.ts';

/**
 * @returns the warnings that take the stored organization to see
 * @throws `InvalidFile` if the file does not fit what is stored
 */
export function planFile(draft: Draft, vault: Vault, file: OrganizationFile): Findings {
  const findings = file.findings.fresh();
  const { declared, environment } = file;
  const top = new Place(findings);
  const planning: Planning = { draft, vault, environment, declared, top };

  planRemovals(planning);
  planTeams(planning);
  for (const [entry, place] of ownEntries(planning, 'connectors', declared.connectors))
    planConnector(planning, entry, place);
  for (const { id, name = id, tools } of declared.toolSets)
    draft.put('toolSets', { id, name, tools: [...new Set(tools)] });
  for (const [entry, place] of ownEntries(planning, 'models', declared.models))
    planModel(planning, entry, place);
  planAgents(planning);
  findings.throwIfInvalid();

  const governance = governanceOf(draft.before);
  const stated = statedGovernance(governance, declared);
  // A file that changes nothing leaves no trace, not even a revision.
  if (draft.writes.length > 0 || canonicalJson(stated) !== canonicalJson(governance)) {
    const appliedFile = {
      name: file.name,
      sha256: file.sha256,
      at: new Date().toISOString(),
      revision: draft.before.revision + 1,
    };
    draft.put('governance', { ...stated, appliedFile });
  }
  return findings;
}

/** Capture goes like any entry: the console's is left alone, and the last file's is removed. */
function statedGovernance(stored: Governance, { rules, capture }: Declared): Governance {
  if (capture !== undefined) return { ...stored, rules, capture, isCaptureDeclared: true };
  const { isCaptureDeclared, ...kept } = stored;
  return { ...kept, rules, capture: stored.capture && !isCaptureDeclared };
}
