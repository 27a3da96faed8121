import { checkTimeout } from '../connectors/check.ts';
import { type ConnectionForm, readConnectionForm } from '../connectors/connection-form.ts';
import { createLocalConnector } from '../connectors/local.ts';
import { type CreatedConnector, createConnector, type NewConnector } from '../connectors/manage.ts';
import { probe, type Probe } from '../connectors/probe.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { connectionFormOf, packageFormOf, type Values } from './fill.ts';
import { slugOf } from './identity.ts';
import type { Item, PackageRecipe, RemoteRecipe, Way } from './model.ts';

export const NO_CONTAINERS =
  'This server is a container image, and this release has no sandbox to run it in, so it cannot be installed yet.';

/** What a person chose and filled in. */
export interface Choice {
  /** Left out, the item's simplest. */
  way?: Way;
  values: Values;
  /** Given with a per-account address, it asks for OAuth there. */
  oauth?: ConnectionForm['oauth'];
}

export interface Installation extends Choice, Omit<NewConnector, 'name' | 'form' | 'trust'> {
  name?: string;
  /** For a package, the hosts that it may reach. */
  egress: string[];
}

function recipeOf(item: Item, way: Way | undefined): RemoteRecipe | PackageRecipe {
  const recipe = item.recipes.find((each) => way === undefined || each.way === way);
  if (!recipe) {
    const ways = new Set(item.recipes.map((each) => each.way));
    throw Problem.invalid(`The ways to connect this server are: ${[...ways].join(', ')}.`);
  }
  if (recipe.way === 'container') throw new Problem(422, 'needs_sandbox', NO_CONTAINERS);
  return recipe;
}

function formOf(recipe: RemoteRecipe, { values, oauth }: Choice): ConnectionForm {
  return connectionFormOf(recipe, values, oauth ?? (recipe.way === 'oauth' ? {} : undefined));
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
  if (recipe.way === 'package')
    throw Problem.invalid('A package shows its tools once it runs, so there is nothing to try.');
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
  if (recipe.way === 'package') {
    const form = packageFormOf(recipe, installation.values, installation.egress);
    return createLocalConnector(services, { name, scope, timeoutSeconds, form });
  }
  if (recipe.ownApp && !installation.oauth?.clientId)
    throw Problem.invalid(`${item.title} needs an OAuth app of your own: give its client ID.`);
  const form = formOf(recipe, installation);
  const request = { name, scope, timeoutSeconds, tools, person, form };
  return createConnector(services, { ...request, trust: 'public' });
}
