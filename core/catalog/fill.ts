// Turns a recipe and what a person filled in into the form that adding by hand would have given.
import { unescape } from 'node:querystring';
import type { ConnectionForm } from '../connectors/connection-form.ts';
import type { LocalPackageForm } from '../connectors/local.ts';
import { PLACEHOLDER, placeholdersIn } from '../connectors/server-url.ts';
import { Problem } from '../problem.ts';
import type { Field, PackageRecipe, RemoteRecipe, Template } from './model.ts';

/** In an address that is secret as a whole, the parts that are long enough to be its key. */
const KEY_IN_PATH = /(?<=\/)[^/]{16,}/g;

export type Values = Record<string, string>;
export type Filled = Map<string, { value: string; secret: boolean }>;

export function readValues(fields: Field[], values: Values): Filled {
  const typed = new Map(Object.entries(values));
  const stray = typed.keys().find((name) => !fields.some((field) => field.name === name));
  if (stray !== undefined) throw Problem.invalid(`This server has no field "${stray}".`);

  const filled: Filled = new Map();
  for (const { name, required, secret, choices, default: fallback } of fields) {
    const value = typed.get(name)?.trim() || fallback;
    if (!value && required) throw Problem.invalid(`The value of ${name} must be entered.`);
    if (!value) continue;
    if (choices && value !== fallback && !choices.includes(value))
      throw Problem.invalid(`${name} must be one of ${choices.join(', ')}.`);
    filled.set(name, { value: value.toWellFormed(), secret });
  }
  return filled;
}

/** A header or variable is left out when an optional field of it was left empty. */
function fillTemplates(templates: Template[], filled: Filled): (Template & { secret: boolean })[] {
  return templates.flatMap(({ name, value }) => {
    const parts = placeholdersIn(value).map((field) => filled.get(field));
    if (parts.includes(undefined)) return [];
    return {
      name,
      value: value.replace(PLACEHOLDER, (_, field: string) => filled.get(field)?.value ?? ''),
      secret: parts.some((part) => part?.secret),
    };
  });
}

function fillOrigin(origin: string, filled: Filled): string {
  const isWholeHost = /^https?:\/\/\{[^}]+\}$/.test(origin);
  return origin.replace(PLACEHOLDER, (placeholder, name: string) => {
    const value = filled.get(name)?.value ?? '';
    if (origin === placeholder) return value.includes('://') ? value : `https://${value}`;
    // People paste the whole address where only its host is asked for.
    const part = isWholeHost ? value.replace(/^https?:\/\/|\/$/gi, '') : value;
    if ((isWholeHost ? /^[\w.-]+(:\d+)?$/ : /^[\w.-]+$/).test(part)) return part;
    throw Problem.invalid(
      `${name} is part of the host in ${origin}, so it takes only letters, digits, "-" and ".".`,
    );
  });
}

function fillAddress(template: string, filled: Filled): Pick<ConnectionForm, 'url' | 'urlSecrets'> {
  const [, origin = '', rest = ''] = /^((?:https?:\/\/)?[^/?]*)(.*)$/is.exec(template) ?? [];
  const urlSecrets = new Map<string, string>();
  const hide = (name: string, value: string) => {
    urlSecrets.set(name, value);
    return `{${name}}`;
  };

  let start = fillOrigin(origin, filled);
  const typed = URL.parse(start);
  if (typed && placeholdersIn(origin).some((name) => filled.get(name)?.secret)) {
    const path = typed.pathname.replace(KEY_IN_PATH, (key) =>
      hide(`key-${urlSecrets.size + 1}`, unescape(key)),
    );
    start = typed.origin + path + typed.search;
  }
  const end = rest.replace(PLACEHOLDER, (_, name: string) => {
    const { value = '', secret = false } = filled.get(name) ?? {};
    return secret ? hide(name, value) : encodeURIComponent(value);
  });
  return {
    url: end ? start.replace(/\/$/, '') + end : start,
    urlSecrets: Object.fromEntries(urlSecrets),
  };
}

export function connectionFormOf(
  recipe: RemoteRecipe,
  values: Values,
  oauth: ConnectionForm['oauth'],
): ConnectionForm {
  const filled = readValues(recipe.fields, values);
  const all = fillTemplates(recipe.headers, filled);
  const bearer = all.find(
    ({ name, value }) => name.toLowerCase() === 'authorization' && value.startsWith('Bearer '),
  );
  const headers = all.filter((header) => header !== bearer);
  return {
    ...fillAddress(recipe.url, filled),
    transport: 'auto',
    auth: oauth ? 'oauth' : bearer ? 'token' : headers.length > 0 ? 'headers' : 'none',
    token: bearer?.value.slice('Bearer '.length),
    oauth,
    headers,
  };
}

export function packageFormOf(
  recipe: PackageRecipe,
  values: Values,
  egress: string[],
): LocalPackageForm {
  const env = fillTemplates(recipe.env, readValues(recipe.fields, values));
  return { runner: recipe.runner, package: recipe.package, args: recipe.args, env, egress };
}
