// Errors of meaning. They are looked for in what remains of a misshapen file too.
import { parseBaseUrl } from '../models/manage.ts';
import { ruleFaults } from '../rules/check.ts';
import type { Place } from './place.ts';
import type { AgentEntry, ConnectorEntry, Declared, ToolEntry } from './schema.ts';
import { checkServer } from './server-errors.ts';
import type { Remains } from './shape.ts';

type CheckTeam = (team: string | undefined, place: Place) => void;
type CheckRules = (owner: Pick<Remains<Declared>, 'rules'>, place: Place) => void;

export function findErrors(file: Remains<Declared>, top: Place): void {
  const connectors = top.at('connectors').items(file.connectors);
  const teams = top.at('teams').items(file.teams);
  const agents = top.at('agents').items(file.agents);
  const models = top.at('models').items(file.models);
  requireUnique(connectors, 'id', 'Connector');
  requireUnique(top.at('toolSets').items(file.toolSets), 'id', 'Tool set');
  requireUnique(teams, 'id', 'Team');
  requireUnique(agents, 'name', 'Agent');
  requireUnique(models, 'id', 'Model');

  const teamIds = new Set(teams.map(([team]) => team.id));
  const areTeamsKnown = !teamIds.has(undefined) && top.has(file, 'teams') === 'teams' in file;
  const checkTeam: CheckTeam = (team, place) => {
    if (team !== undefined && areTeamsKnown && !teamIds.has(team))
      place.error(`There is no team "${team}" in this file; add it under teams.`);
  };
  const checkRules = ruleChecker();

  checkRules(file, top);
  for (const [connector, place] of connectors) {
    checkServer(connector, place);
    checkScope(connector, place, checkTeam);
    checkRules(connector, place);
    const tools = place.at('tools').items(connector.tools);
    requireUnique(tools, 'name', 'Tool');
    for (const [tool, toolPlace] of tools) {
      checkActionType(tool, toolPlace);
      checkRules(tool, toolPlace);
    }
  }
  for (const [agent, place] of agents) {
    checkTeam(agent.team, place.at('team'));
    if (agent.key) checkKey(agent.key, place.at('key'));
  }
  requireOwnKeys(agents);
  for (const [{ baseUrl }, place] of models)
    if (baseUrl !== undefined) place.at('baseUrl').attempt(() => parseBaseUrl(baseUrl));
}

function requireUnique<Key extends string>(
  entries: [Partial<Record<Key, string>>, Place][],
  key: Key,
  noun: string,
  seen = new Set<string>(),
): void {
  for (const [{ [key]: name }, place] of entries) {
    if (name === undefined) continue;
    if (seen.has(name))
      place.at(key).error(`${noun} ${name} has a duplicate ${key}; rename or remove one of them.`);
    seen.add(name);
  }
}

/** Rule ids are unique across all three levels. */
function ruleChecker(): CheckRules {
  const seen = new Set<string>();
  return (owner, ownerPlace) => {
    const rules = ownerPlace.at('rules').items(owner.rules);
    requireUnique(rules, 'id', 'Rule', seen);
    for (const [rule, place] of rules) {
      if (!rule.match) continue;
      const { match } = rule;
      const hasLostMatcher = (['regex', 'maxLength', 'allow', 'secrets'] as const).some(
        (key) => match[key] === undefined && place.at('match').has(match, key),
      );
      const faults = ruleFaults({
        ...rule,
        id: rule.id ?? '(with no id)',
        action: rule.action ?? 'detect',
        match: { ...match, allow: match.allow?.map((value) => value ?? '') },
      });
      for (const { key, message } of faults)
        if (!hasLostMatcher || key.join() !== 'match') place.at(...key).error(message);
    }
  };
}

function checkScope(connector: Remains<ConnectorEntry>, place: Place, checkTeam: CheckTeam): void {
  if (connector.scope === 'team' && !place.has(connector, 'team'))
    place.at('scope').error('The scope is team, but no team is named; add "team".');
  if (connector.scope === 'organization' && connector.team !== undefined)
    place.at('team').error('A team is named, but the scope is organization; keep one.');
  checkTeam(connector.team, place.at('team'));
}

function checkActionType({ classification, actionType }: Remains<ToolEntry>, place: Place): void {
  if (!classification || !actionType) return;
  if ((classification === 'action') !== (actionType === 'read')) return;
  place
    .at('actionType')
    .error(
      `actionType ${actionType} does not go with classification ${classification}: read is for data and decisions, and the others are for actions. Change one.`,
    );
}

function checkKey(key: Remains<AgentEntry['key']>, place: Place): void {
  if (key.secret !== undefined && key.stored)
    place.error('The key has both secret and stored; keep one.');
  if (!place.has(key, 'secret') && !place.has(key, 'stored'))
    place.error('The key has neither secret nor stored; write { secret: env/NAME }.');
}

function requireOwnKeys(agents: [Remains<AgentEntry>, Place][]): void {
  const seen = new Set<string>();
  for (const [{ key }, place] of agents) {
    if (key?.secret === undefined) continue;
    if (seen.has(key.secret))
      place.at('key').error(`${key.secret} is already another agent's key; give each its own.`);
    seen.add(key.secret);
  }
}
