import { z } from 'zod';
import { isOutsideEntry } from '../../sandbox/egress/routes.ts';
import { itemId } from '../identity.ts';
import type { ContainerRecipe, Field, LeftOut, Reading, Recipe } from '../model.ts';
import { categoryOf } from './category.ts';
import { remoteRecipe } from './inputs.ts';
import {
  count,
  flag,
  invalid,
  link,
  listOf,
  literal,
  maybe,
  prose,
  tags,
  tidy,
} from './lenient.ts';

const WITH_DIGEST = /^\w[\w./:-]*@sha256:[\da-f]{64}$/;
/** A volume that starts with a plain name belongs to the engine; any other is a folder of the host. */
const NAMED_VOLUME = /^\w[\w.-]+:/;
const ENGINE_SOCKET = /docker\.sock/;

const settings = z.object({
  name: literal,
  properties: maybe(
    z.record(z.string(), z.object({ description: prose(300), default: maybe(literal) }).catch({})),
  ),
  required: tags,
});

const entry = z.object({
  type: maybe(z.string()),
  title: prose(80),
  description: prose(400),
  icon: link,
  upstream: link,
  metadata: maybe(
    z.object({
      category: prose(80),
      tags,
      owner: prose(80),
      license: prose(80),
      githubStars: count,
    }),
  ),
  remote: z.object({ url: literal, headers: z.record(z.string(), literal).nullish() }).nullish(),
  secrets: listOf(z.object({ env: literal, description: prose(300), required: flag })),
  image: maybe(literal),
  command: listOf(literal),
  env: listOf(z.object({ name: literal, value: literal.catch('') })),
  volumes: listOf(literal),
  user: maybe(literal),
  config: listOf(settings),
  allowHosts: listOf(literal),
  disableNetwork: flag,
});

type Entry = z.output<typeof entry>;

export function readDockerEntry(key: string, json: unknown): Reading {
  const name = tidy(key, 300) || '?';
  const parsed = entry.safeParse(json);
  if (!parsed.success) return { name, leftOut: invalid(parsed.error) };
  const recipe = recipeOf(parsed.data);
  if ('reason' in recipe) return { name, leftOut: recipe };

  const { title = tidy(name, 80), description = '', metadata, upstream, icon } = parsed.data;
  // For a remote server, the owner and licence are those of Docker's own entry.
  const project = recipe.way === 'container' ? metadata : undefined;
  const tagged = { stated: metadata?.category, tags: metadata?.tags ?? [] };
  return {
    name,
    item: {
      id: itemId('docker', name),
      source: 'docker',
      title,
      description,
      category: categoryOf({ ...tagged, title, description }),
      publisher: 'url' in recipe ? URL.parse(recipe.url)?.hostname : project?.owner,
      stars: metadata?.githubStars,
      license: project?.license,
      repository: upstream,
      iconUrl: icon,
      recipes: [recipe],
    },
  };
}

function recipeOf(found: Entry): Recipe | LeftOut {
  const { remote, image, secrets } = found;
  if (remote) {
    const variables = Object.fromEntries(
      secrets.map(({ env, description, required = true }) => [
        env,
        { description, isRequired: required, isSecret: true },
      ]),
    );
    const headers = Object.entries(remote.headers ?? {});
    return remoteRecipe({
      url: remote.url.replaceAll('${', '{'),
      variables,
      headers: headers.map(([name, value]) => ({ name, value, variables })),
    });
  }
  if (found.type === 'poci')
    return { reason: 'unsupported_package', detail: 'It runs a container for each tool.' };
  if (!image) return { reason: 'nothing_to_connect' };
  if (!WITH_DIGEST.test(image)) return { reason: 'unpinned', detail: 'Its image has no digest.' };
  return containerRecipe(found, image);
}

function containerRecipe(found: Entry, image: string): ContainerRecipe {
  const { command, env, volumes, user, allowHosts } = found;
  const secrets = found.secrets.map(({ env: name, description, required = true }): Field => ({
    name,
    description,
    required,
    secret: true,
  }));
  const plain = found.config.flatMap(({ name: group, properties = {}, required }) =>
    Object.entries(properties).map(([name, setting]): Field => ({
      ...setting,
      name: `${group}.${name}`,
      required: required.includes(name),
      secret: false,
    })),
  );
  return {
    way: 'container',
    image,
    command,
    env,
    volumes,
    user,
    fields: [...secrets, ...plain],
    hosts: found.disableNetwork
      ? []
      : allowHosts.length > 0
        ? allowHosts.filter(isOutsideEntry)
        : undefined,
    needsHostFolders: volumes.some((each) => !NAMED_VOLUME.test(each) && !ENGINE_SOCKET.test(each)),
    needsEngineSocket: volumes.some((each) => ENGINE_SOCKET.test(each)),
  };
}
