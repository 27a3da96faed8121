// What is valid but probably not meant.
import { connectorOf, connectorResource, EVERYTHING, toolResource } from '../access/resources.ts';
import { isAlwaysSecret } from '../connectors/headers.ts';
import { approvalOf, toolId } from '../tools/model.ts';
import { choosePublicName, hasPlainName } from '../tools/public-name.ts';
import { counted } from '../words.ts';
import type { Place } from './place.ts';
import type { ConnectorEntry, Declared } from './schema.ts';
import { serverOf, UNREVEALED } from './server.ts';

/** The tools that each resource id of the file stands for. */
type Resources = Map<string, string[]>;

export function findWarnings(file: Declared, top: Place): void {
  for (const [connector, place] of top.at('connectors').items(file.connectors)) {
    warnOfWrittenSecrets(connector, place);
    warnOfTools(connector, place);
  }
  const resources = resourcesOf(file);
  warnOfGrants(file, resources, top);
  warnOfUnpriced(file, resources, top);
}

function warnOfWrittenSecrets(connector: ConnectorEntry, place: Place): void {
  for (const [name, { value }] of Object.entries(connector.headers ?? {})) {
    if (value === undefined) continue;
    const header = place.at('headers', name);
    if (/^(env\/|secret:\/\/)/.test(value))
      header.warn(`Header ${name} is sent as it is written. For a reference, write "secret:".`);
    else if (isAlwaysSecret(name))
      header.warn(`Header ${name} has its secret in the file. Write { secret: env/NAME }.`);
  }
  const { connection } = serverOf({ ...connector, headers: undefined }, UNREVEALED).server;
  const isWritten = ({ name }: { name: string }) => !connector.urlSecrets?.[name];
  if (connection && [...connection.headers, ...connection.urlSecrets].some(isWritten))
    place.at('url').warn('The url seems to hold a secret. Move it to urlSecrets or a header.');
}

function warnOfTools(connector: ConnectorEntry, connectorPlace: Place): void {
  for (const [tool, place] of connectorPlace.at('tools').items(connector.tools)) {
    const id = toolId(connector.id, tool.name);
    if (tool.classification === 'action' && tool.autoExecute && approvalOf(tool) === 'none') {
      place.warn(
        `Action tool ${id} is marked autoExecute and needs no approval; the gateway loop will run it without a person's approval.`,
      );
    }
    if (!hasPlainName(connector.id, tool.name)) {
      const publicName = choosePublicName(connector.id, tool.name, new Set());
      place.warn(
        `Tool ${id} is shown to agents as ${publicName}, since a public name has at most 64 letters, digits, "-" and "_".`,
      );
    }
  }
}

function resourcesOf(file: Declared): Resources {
  const resources: Resources = new Map(file.models.map(({ id }) => [`model:${id}`, []]));
  for (const connector of file.connectors) {
    const tools = connector.tools.map(({ name }) => toolId(connector.id, name));
    resources.set(connectorResource(connector.id), tools);
    for (const tool of tools) resources.set(toolResource(tool), [tool]);
  }
  for (const { id, tools } of file.toolSets) resources.set(`toolset:${id}`, tools);
  return resources;
}

function warnOfGrants(file: Declared, resources: Resources, top: Place): void {
  const check = (grants: string[], list: Place) => {
    for (const [grant, place] of list.items(grants)) {
      if (grant !== EVERYTHING && !resources.has(grant))
        place.warn(`${grant} is not declared in this file. Declare it, or remove the grant.`);
    }
  };
  for (const [set, place] of top.at('toolSets').items(file.toolSets))
    check(set.tools.map(toolResource), place.at('tools'));
  for (const [team, place] of top.at('teams').items(file.teams))
    check(team.allowance, place.at('allowance'));
  for (const [agent, place] of top.at('agents').items(file.agents))
    check(agent.policy, place.at('policy'));

  const allowances = new Map(file.teams.map(({ id, allowance }) => [id, allowance]));
  for (const [{ id, team }, place] of top.at('connectors').items(file.connectors)) {
    if (team === undefined) continue;
    const reaches = (grant: string) =>
      connectorOf(grant) === id || resources.get(grant)?.some((tool) => tool.startsWith(`${id}/`));
    if (!allowances.get(team)?.some(reaches))
      place
        .at('team')
        .warn(`Team ${team} cannot use ${id} yet. Add connector:${id} to its allowance.`);
  }
}

function warnOfUnpriced(file: Declared, resources: Resources, top: Place): void {
  const unpriced = new Set(
    file.connectors.flatMap(({ id, tools }) =>
      tools
        .filter((tool) => tool.enabled && tool.costPerCallMicros === undefined)
        .map((tool) => toolId(id, tool.name)),
    ),
  );
  const unpricedIn = (grants: string[] = []) =>
    new Set(grants.flatMap((grant) => resources.get(grant) ?? [])).intersection(unpriced);
  const warn = (holder: string, tools: Set<string>, place: Place) => {
    if (tools.size === 0) return;
    const named = [...tools.values().take(3), ...(tools.size > 3 ? ['…'] : [])].join(', ');
    place.warn(
      `${holder} has a spend cap, so it will be refused ${counted(tools.size, 'tool')} with no price (${named}). Add costPerCallMicros; 0 is a price.`,
    );
  };

  for (const [{ id, microsPerMillionTokens }, place] of top.at('models').items(file.models)) {
    const capped = file.teams.find(
      (team) => team.spendCap && team.allowance.includes(`model:${id}`),
    );
    if (capped && !microsPerMillionTokens)
      place
        .at('id')
        .warn(
          `Model ${id} has no price, so the spend cap of team ${capped.id} will refuse it. Add microsPerMillionTokens; 0 is a price.`,
        );
  }

  const teams = new Map(file.teams.map((team) => [team.id, team]));
  for (const [team, place] of top.at('teams').items(file.teams))
    if (team.spendCap) warn(`Team ${team.id}`, unpricedIn(team.allowance), place.at('spendCap'));
  for (const [agent, place] of top.at('agents').items(file.agents)) {
    if (!agent.spendCap) continue;
    const allowed = unpricedIn(teams.get(agent.team)?.allowance);
    const granted = agent.policy.includes(EVERYTHING) ? allowed : unpricedIn(agent.policy);
    warn(`Agent ${agent.name}`, granted.intersection(allowed), place.at('spendCap'));
  }
}
