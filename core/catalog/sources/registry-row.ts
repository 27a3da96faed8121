import { z } from 'zod';
import { isObject, type Json } from '../../json/value.ts';
import { itemId, tellingWords } from '../identity.ts';
import type { LeftOut, Reading, Recipe } from '../model.ts';
import { categoryOf } from './category.ts';
import { namedInput, remoteRecipe, variables } from './inputs.ts';
import { count, flag, invalid, link, listOf, maybe, prose, tags, tidy } from './lenient.ts';
import { packageRecipe, registryPackage } from './registry-package.ts';

const STANDING = 'io.modelcontextprotocol.registry/official';
const FROM_PUBLISHER = 'io.modelcontextprotocol.registry/publisher-provided';
const GITHUB_AVATARS = 'avatars.githubusercontent.com';
const MAX_DEPTH = 12;

const remote = z.object({
  type: maybe(z.string()),
  transportType: maybe(z.string()),
  url: z.string().max(2_048),
  headers: listOf(namedInput),
  variables,
});

const github = z.object({
  displayName: prose(80),
  stargazerCount: count,
  license: prose(80),
  ownerAvatarUrl: link,
  topics: tags,
});

const row = z.object({
  server: z.object({
    name: z.string().trim().min(1).max(300),
    title: prose(80),
    description: prose(400),
    version: prose(100),
    status: maybe(z.string()),
    repository: maybe(z.object({ url: link })),
    remotes: listOf(z.unknown()),
    packages: listOf(z.unknown()),
    _meta: maybe(z.object({ [FROM_PUBLISHER]: z.object({ github }) })),
  }),
  _meta: maybe(z.object({ [STANDING]: z.object({ status: maybe(z.string()), isLatest: flag }) })),
});

type Server = z.output<typeof row>['server'];

/** Reads one row of a registry's list, in the shape of v0.1 or of the flat v0. */
export function readRegistryRow(json: Json, registry: URL): Reading {
  const parsed = row.safeParse(isObject(json) && !json.server ? unflattened(json) : json);
  if (!parsed.success) return { name: nameIn(json), leftOut: invalid(parsed.error) };

  const { server, _meta } = parsed.data;
  const { name, version, description = '' } = server;
  const standing = _meta?.[STANDING];
  if (standing?.isLatest === false) return { name, version, leftOut: { reason: 'superseded' } };
  if ((standing?.status ?? server.status) === 'deleted')
    return { name, version, leftOut: { reason: 'deleted' } };

  const ways = waysOf(server);
  const recipes = ways.filter((way) => 'way' in way);
  if (recipes.length === 0) {
    const refusals = ways.filter((way) => 'reason' in way);
    const telling = refusals.find(({ reason }) => reason !== 'unsupported_package') ?? refusals[0];
    return { name, version, leftOut: telling ?? { reason: 'nothing_to_connect' } };
  }

  const repository = server._meta?.[FROM_PUBLISHER].github;
  const title = server.title ?? repository?.displayName ?? titleFrom(name);
  return {
    name,
    version,
    item: {
      id: itemId('registry', name),
      source: 'registry',
      title,
      description,
      category: categoryOf({ title, description, tags: repository?.topics ?? [] }),
      publisher: publisherOf(name),
      stars: repository?.stargazerCount,
      license: repository?.license,
      repository: server.repository?.url,
      iconUrl: avatarOf(name, repository?.ownerAvatarUrl, registry),
      recipes,
    },
  };
}

function waysOf(server: Server): (Recipe | LeftOut)[] {
  const isSse = ({ data }: z.ZodSafeParseResult<z.output<typeof remote>>) =>
    Number((data?.type ?? data?.transportType) === 'sse');
  const remotes = server.remotes
    .map((each) => remote.safeParse(each))
    .toSorted((a, b) => isSse(a) - isSse(b))
    .map((each) => (each.success ? remoteRecipe(each.data) : invalid(each.error)));
  const packages = server.packages
    .map((each) => registryPackage.safeParse(each))
    .map((each) => (each.success ? packageRecipe(each.data) : invalid(each.error)));
  return [...remotes, ...packages];
}

function unflattened(json: Json): object {
  const server = camelCased(json, MAX_DEPTH);
  return { server, _meta: isObject(server) ? server._meta : undefined };
}

/** The keys of `variables` are the publisher's own names, and stay. */
function camelCased(json: Json | undefined, depth: number, keepsKeys = false): Json {
  if (depth === 0 || json === undefined) return null;
  if (Array.isArray(json)) return json.map((each) => camelCased(each, depth - 1));
  if (!isObject(json)) return json;
  return Object.fromEntries(
    Object.entries(json).map(([key, value]) => [
      keepsKeys ? key : key.replace(/(?<=.)_([a-z])/g, (_, letter: string) => letter.toUpperCase()),
      camelCased(value, depth - 1, !keepsKeys && key === 'variables'),
    ]),
  );
}

function nameIn(json: Json): string {
  const server = isObject(json) && isObject(json.server) ? json.server : json;
  return (isObject(server) && typeof server.name === 'string' && tidy(server.name, 300)) || '?';
}

/** The part of the name whose ownership the registry checks: `com.acme/crm` is by acme.com. */
function publisherOf(name: string): string | undefined {
  const [namespace = '', rest] = name.split('/');
  if (rest === undefined) return undefined;
  const account = /^io\.github\.(.+)/.exec(namespace)?.[1];
  return tidy(account ?? namespace.split('.').toReversed().join('.'), 80);
}

function titleFrom(name: string): string {
  const [namespace = '', ...rest] = name.split('/');
  const own = tellingWords(rest.join(' '));
  const words = own.length > 0 ? own : tellingWords(namespace.replace(/^(io\.github|\w+)\./, ''));
  const title = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join(' ');
  return tidy(title || name, 80);
}

/** A publisher writes this field, so it counts only if it points at GitHub or at the registry. */
function avatarOf(name: string, stated: string | undefined, registry: URL): string | undefined {
  const host = stated && URL.parse(stated)?.hostname;
  if (host === GITHUB_AVATARS || host === registry.hostname) return stated;
  const account = /^io\.github\.([\w-]+)\//.exec(name)?.[1];
  return account && `https://${GITHUB_AVATARS}/${account}?s=96`;
}
