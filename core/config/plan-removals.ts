// What the last file declared and this one does not is removed, unless the console builds on it.
import { connectorOf, connectorResource } from '../access/resources.ts';
import { removeConnector } from '../connectors/manage.ts';
import { removeModel } from '../models/manage.ts';
import type { Source } from '../organization/names.ts';
import { Problem } from '../problem.ts';
import { isLeftToConsole } from './console-entries.ts';
import { idOf, type Planning } from './planning.ts';

interface Row {
  id: string;
  source?: Source;
}

export function planRemovals({ draft, declared, top }: Planning): void {
  const { before } = draft;
  const undeclared = <Stored extends Row>(
    rows: Stored[],
    entries: Parameters<typeof idOf>[0][],
  ): { leaving: Stored[]; inConsole: Stored[] } => {
    const ids = new Set(entries.filter((entry) => !isLeftToConsole(entry)).map(idOf));
    const others = rows.filter(({ id }) => !ids.has(id));
    // An entry that is left to the console never removes anything, whoever keeps its row now.
    const named = new Set(entries.map(idOf));
    return {
      leaving: others.filter(({ id, source }) => source !== 'console' && !named.has(id)),
      inConsole: others.filter(({ source }) => source === 'console'),
    };
  };
  const connectors = undeclared(before.connectors.all(), declared.connectors);
  const teams = undeclared(before.teams.all(), declared.teams);
  const agents = undeclared(before.agents.all(), declared.agents);
  const toolSets = undeclared(before.toolSets.all(), declared.toolSets);
  const models = undeclared(before.models.all(), declared.models);

  const uses = [
    ...agents.inConsole.flatMap(({ id, team, policy }) =>
      [`team:${team}`, ...policy].map((used) => ({ used, user: `agent ${id}` })),
    ),
    ...teams.inConsole.flatMap(({ id, allowance }) =>
      allowance.map((used) => ({ used, user: `team ${id}` })),
    ),
    ...connectors.inConsole.flatMap(({ id, scope }) =>
      scope.kind === 'team' ? { used: `team:${scope.team}`, user: `connector ${id}` } : [],
    ),
    ...before.noticeChannels
      .all()
      .flatMap(({ id, team }) =>
        team ? { used: `team:${team}`, user: `notice channel ${id}` } : [],
      ),
  ];
  const usesOf = Map.groupBy(uses, ({ used }) => {
    const connector = connectorOf(used);
    return connector === undefined ? used : connectorResource(connector);
  });
  const remove = (rows: Row[], section: string, prefix: string, work: (id: string) => void) => {
    for (const { id } of rows) {
      const users = new Set(usesOf.get(`${prefix}:${id}`)?.map(({ user }) => user));
      if (users.size === 0) work(id);
      else {
        const { message } = Problem.inUse(`The file drops ${prefix} ${id}, which`, [...users]);
        top.at(section).error(`${message} Keep it, or change those in the console first.`);
      }
    }
  };

  remove(agents.leaving, 'agents', 'agent', (id) => draft.remove('agents', id));
  remove(teams.leaving, 'teams', 'team', (id) => draft.remove('teams', id));
  remove(connectors.leaving, 'connectors', 'connector', (id) => removeConnector(draft, id));
  remove(toolSets.leaving, 'toolSets', 'toolset', (id) => draft.remove('toolSets', id));
  remove(models.leaving, 'models', 'model', (id) => removeModel(draft, id));
}
