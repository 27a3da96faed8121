import { checkTimeout } from '../connectors/check.ts';
import { type ConnectionForm, readConnectionForm } from '../connectors/connection-form.ts';
import { createLocalConnector } from '../connectors/local-create.ts';
import { type LocalPackageForm, readLocalPackageForm } from '../connectors/local.ts';
import { type CreatedConnector, createConnector, type NewConnector } from '../connectors/manage.ts';
import { probe, type Probe } from '../connectors/probe.ts';
import { Problem } from '../problem.ts';
import { tryOnWorker, type Watcher } from '../sandbox/trial.ts';
import type { Services } from '../services.ts';
import { containerFormOf } from './container.ts';
import { connectionFormOf, packageFormOf, type Values } from './fill.ts';
import { slugOf } from './identity.ts';
import { isRemote, type Item, type Recipe, type RemoteRecipe, type Way } from './model.ts';

/** What a person chose and filled in. */
export interface Choice extends Watcher {
  /** Left out, the item's simplest. */
  way?: Way;
  values: Values;
  /** For a local server, the hosts that it may reach besides those that its entry declares. */
  egress: string[];
  /** Given with a per-account address, it asks for OAuth there. */
  oauth?: ConnectionForm['oauth'];
}

export interface Installation extends Choice, Omit<NewConnector, 'name' | 'form' | 'trust'> {
  name?: string;
  ownAccounts?: boolean;
}

function recipeOf(item: Item, way: Way | undefined): Recipe {
  const recipe = item.recipes.find((each) => way === undefined || each.way === way);
  if (!recipe) {
    const ways = new Set(item.recipes.map((each) => each.way));
    throw Problem.invalid(`The ways to connect this server are: ${[...ways].join(', ')}.`);
  }
  return recipe;
}

function formOf(recipe: RemoteRecipe, { values, oauth }: Choice): ConnectionForm {
  return connectionFormOf(recipe, values, oauth ?? (recipe.way === 'oauth' ? {} : undefined));
}

function localFormOf(
  recipe: Exclude<Recipe, RemoteRecipe>,
  { values, egress }: Choice,
): LocalPackageForm {
  return recipe.way === 'package'
    ? packageFormOf(recipe, values, egress)
    : containerFormOf(recipe, values, egress);
}

/** @returns where the item would be reached, or nothing if it would run here */
export function addressOf(
  item: Item,
  { way, values }: Pick<Choice, 'way' | 'values'>,
): string | undefined {
  const recipe = recipeOf(item, way);
  return isRemote(recipe) ? connectionFormOf(recipe, values, undefined).url : undefined;
}

/** A name after the item's title that no connector has. */
export function freeName({ organization }: Services, item: Item): string {
  const stem = slugOf(item.title).replace(/^(|sluice|icon)$/, 'server');
  let name = stem;
  for (let number = 2; organization.snapshot.connectors.get(name); number++)
    name = `${stem}-${number}`;
  return name;
}

/** Stores nothing. An address from the catalog gets no more trust for an admin's click. */
export function tryItem(
  services: Services,
  item: Item,
  choice: Choice,
  timeoutSeconds: number,
): Promise<Probe> {
  const recipe = recipeOf(item, choice.way);
  if (!isRemote(recipe)) {
    const local = readLocalPackageForm('test', localFormOf(recipe, choice));
    return tryOnWorker(services, local, { ...choice, timeoutSeconds });
  }
  const target = readConnectionForm(
    'test',
    connectionFormOf(recipe, choice.values, undefined),
    'public',
  );
  return probe(services.credentials, target, { timeoutSeconds: checkTimeout(timeoutSeconds) });
}

export function installItem(
  services: Services,
  item: Item,
  installation: Installation,
): Promise<CreatedConnector> {
  const { name = freeName(services, item), scope, timeoutSeconds, tools, person } = installation;
  const recipe = recipeOf(item, installation.way);
  if (!isRemote(recipe)) {
    if (installation.ownAccounts)
      throw Problem.invalid('A local server is one process, so it has no own accounts.');
    const form = localFormOf(recipe, installation);
    return createLocalConnector(services, { ...installation, name, form, choose: () => tools });
  }
  if (recipe.ownApp && !installation.oauth?.clientId)
    throw Problem.invalid(`${item.title} needs an OAuth app of your own: give its client ID.`);
  const form = { ...formOf(recipe, installation), ownAccounts: installation.ownAccounts };
  const request = { name, scope, timeoutSeconds, tools, person, form };
  return createConnector(services, { ...request, trust: 'public' });
}
