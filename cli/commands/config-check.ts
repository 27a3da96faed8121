import { readOrganizationFile } from '../../core/config/file.ts';
import { counted } from '../../core/words.ts';
import { print } from './print.ts';

export async function checkFile(name: string): Promise<void> {
  const { declared, findings } = await readOrganizationFile(name);
  const { connectors, toolSets, teams, agents, models } = declared;
  const tools = connectors.flatMap((connector) => connector.tools);
  const rules = [declared, ...connectors, ...tools].flatMap((owner) => owner.rules);
  const contents = Object.entries({
    connector: connectors,
    tool: tools,
    'tool set': toolSets,
    rule: rules,
    team: teams,
    agent: agents,
    model: models,
  }).flatMap(([noun, { length }]) => (length > 0 ? counted(length, noun) : []));
  print([
    ...findings.warnings,
    `${name} is valid: ${contents.join(', ') || 'it declares nothing'}.`,
    'Secrets were not resolved and no server was reached; preflight does both.',
  ]);
}
