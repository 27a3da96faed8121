import { governanceOf } from '../organization/governance.ts';
import type { Source } from '../organization/names.ts';
import type { Snapshot } from '../organization/snapshot.ts';
import { byId } from '../organization/table.ts';
import { markOf } from './console-entries.ts';
import { agentEntry, connectorEntry, modelEntry, teamEntry, unlessEmpty } from './entries.ts';
import { organizationSchema, type Written } from './schema.ts';
import { writeYaml } from './write-yaml.ts';

const HEADING = '# A Sluice organization. Its secrets stay in the vault and are only named here.\n';
const CONSOLE_NOTE =
  '# An apply passes over an entry with leftToConsole. Edit the entry or delete that\n# line, and the file takes it over.\n';

/**
 * The organization as a file which, applied, changes nothing.
 * @param takeOver leaves nothing to the console, so that applying it moves everything to the file
 */
export function exportOrganization(snapshot: Snapshot, { takeOver = false } = {}): string {
  let isAnyLeft = false;
  const section = <Row extends { id: string; source: Source }, Entry extends object>(
    name: 'connectors' | 'teams' | 'agents' | 'models',
    rows: Row[],
    entryOf: (row: Row) => Entry,
  ) =>
    unlessEmpty(
      byId(rows).map((row) => {
        const entry = entryOf(row);
        if (row.source === 'file' || takeOver) return entry;
        isAnyLeft = true;
        const [asRead = {}] = organizationSchema.shape[name].parse([entry]);
        const identity = name === 'agents' ? { name: row.id } : { id: row.id };
        return { ...identity, leftToConsole: markOf(asRead), ...entry };
      }),
    );

  const { rules, capture, isCaptureDeclared } = governanceOf(snapshot);
  const shared = snapshot.connectors.all().filter(({ scope }) => scope.kind !== 'personal');
  // A client that signed in has no key for a file to name.
  const withKeys = snapshot.agents.all().filter(({ client }) => !client);
  const file: Written = {
    capture: isCaptureDeclared || takeOver ? capture : undefined,
    rules: unlessEmpty(rules),
    connectors: section('connectors', shared, (connector) => connectorEntry(snapshot, connector)),
    toolSets: unlessEmpty(byId(snapshot.toolSets.all())),
    teams: section('teams', snapshot.teams.all(), teamEntry),
    agents: section('agents', withKeys, (agent) => agentEntry(snapshot, agent)),
    models: section('models', snapshot.models.all(), modelEntry),
  };
  const personal =
    shared.length < snapshot.connectors.all().length
      ? '# Personal connectors are not shown: no file can state or change them.\n'
      : '';
  return HEADING + (isAnyLeft ? CONSOLE_NOTE : '') + personal + writeYaml(file);
}
