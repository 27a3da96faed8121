// Turns a source's headers, variables and addresses into templates and the fields that fill them.
import { z } from 'zod';
import { headerNameFaults, isAlwaysSecret, looksSecret } from '../../connectors/headers.ts';
import { PLACEHOLDER, placeholdersIn } from '../../connectors/server-url.ts';
import type { Field, LeftOut, RemoteRecipe, Template } from '../model.ts';
import { flag, listOf, literal, maybe, prose } from './lenient.ts';

const variable = z.object({
  description: prose(300),
  isRequired: flag,
  isSecret: flag,
  default: maybe(literal),
  choices: maybe(listOf(literal)),
});

export const variables = maybe(z.record(z.string(), variable));
export const input = variable.extend({ value: literal.nullish(), variables });
export const namedInput = input.extend({ name: z.string().trim().max(128) });

type Variable = z.output<typeof variable>;
export type NamedInput = z.output<typeof namedInput>;

export const BEARER_TOKEN: Pick<RemoteRecipe, 'headers' | 'fields'> = {
  headers: [{ name: 'Authorization', value: 'Bearer {token}' }],
  fields: [{ name: 'token', required: true, secret: true }],
};

function fieldOf(name: string, own: Variable | undefined, parent: Variable): Field {
  const secret = Boolean(own?.isSecret || parent.isSecret) || looksSecret(name);
  const choices = own?.choices ?? parent.choices;
  return {
    name,
    description: own?.description ?? parent.description,
    required: own?.isRequired ?? parent.isRequired ?? false,
    secret,
    // A secret's default is only ever an example.
    default: secret ? undefined : (own?.default ?? parent.default) || undefined,
    choices: choices?.length && !secret ? choices : undefined,
  };
}

function withoutRepeats(fields: Field[]): Field[] {
  return [...Map.groupBy(fields, ({ name }) => name).values()].map((same) =>
    same.reduce((first, next) => ({
      ...first,
      required: first.required || next.required,
      secret: first.secret || next.secret,
    })),
  );
}

export function readInputs(inputs: NamedInput[]): { templates: Template[]; fields: Field[] } {
  const fields: Field[] = [];
  const templates = inputs.map((each) => {
    const value = each.value?.replaceAll('${', '{') || `{${each.name.replace(/[^\w.-]/g, '_')}}`;
    const parent = { ...each, isSecret: each.isSecret || isAlwaysSecret(each.name) };
    for (const name of placeholdersIn(value))
      fields.push(fieldOf(name, each.variables?.[name], parent));
    return { name: each.name, value };
  });
  return { templates, fields: withoutRepeats(fields) };
}

interface Remote {
  url: string;
  headers: NamedInput[];
  variables?: Record<string, Variable>;
}

/** The way is a guess from what the entry declares, until a probe has asked the server. */
export function remoteRecipe(remote: Remote): RemoteRecipe | LeftOut {
  const url = remote.url.trim();
  const inAddress = placeholdersIn(url);
  const sample = URL.parse(url.replace(/^\{[^}]+\}/, 'https://a').replace(PLACEHOLDER, '1'));
  if (!sample || !/^https?:$/.test(sample.protocol) || /[{}]/.test(sample.host))
    return { reason: 'invalid', detail: 'Its address is not an http or https one.' };
  if (sample.username || sample.password)
    return { reason: 'invalid', detail: 'Its address holds a credential.' };

  const faults = headerNameFaults(remote.headers.map(({ name }) => name));
  const declared = remote.headers.filter((_, index) => !faults.has(index));
  const wantsToken = (header: NamedInput) => /^authorization$/i.test(header.name) && !header.value;
  const { templates, fields } = readInputs(
    declared.map((header) =>
      wantsToken(header) ? { ...header, value: 'Bearer {token}' } : header,
    ),
  );
  const addressFields = inAddress.map((name) => ({
    ...fieldOf(name, remote.variables?.[name], {}),
    required: true,
  }));
  const byCredential = declared.some(wantsToken) ? 'token' : 'header';
  const wantsInput = fields.some((field) => field.secret || field.required);
  return {
    way: inAddress.length > 0 ? 'address' : wantsInput ? byCredential : 'open',
    url,
    headers: templates,
    fields: withoutRepeats([...addressFields, ...fields]),
  };
}
