// Fills an entry's fields in, which gives the form that a person would have typed for it.
import { unescape } from 'node:querystring';
import type { ConnectionForm } from '../connectors/connection-form.ts';
import type { LocalPackageForm } from '../connectors/local.ts';
import { formatPackage } from '../connectors/package-spec.ts';
import { holdsSecret, merged, SecretSlots, type SecretSpan } from '../connectors/secret-spans.ts';
import { Problem } from '../problem.ts';
import type { LocalTarget, RemoteTarget, ServerEntry } from './model.ts';
import { spansOf, type Template, templateOf, type Text } from './template.ts';

export type Form = ConnectionForm | LocalPackageForm;

export interface Answers {
  /** An empty value leaves out the header or variable that it is for. */
  fields?: Record<string, string>;
  version?: string;
}

interface Filled {
  value: string;
  secrets: SecretSpan[];
}

type Values = ReadonlyMap<string, string>;

const ORIGIN = /^\s*https?:\/\/[^/?#]*/i;

export function formFor(entry: ServerEntry, { fields = {}, version }: Answers): Form {
  const template = templateOf(entry);
  const values = new Map(Object.entries(fields).map(([name, value]) => [name, value.trim()]));
  const missing = template.fields.filter(({ name, required }) => required && !values.has(name));
  if (missing.length > 0) refuseMissing(missing.map(({ name }) => name));
  return entry.target.kind === 'remote'
    ? remoteForm(entry.target, template, values)
    : localForm(entry.target, template, values, version?.trim());
}

function refuseMissing(names: string[]): never {
  throw new Problem(400, 'missing_fields', `Fill in ${names.join(', ')}.`);
}

function remoteForm(
  { transport }: RemoteTarget,
  template: Template,
  values: Values,
): ConnectionForm {
  const [url = { value: '', secrets: [] }] = inPlace(template, 'url', values);
  // A user name and password stay, to become a header.
  const pathStart = ORIGIN.exec(url.value)?.[0].length ?? 0;
  const slots = new SecretSlots();
  const address = slots.take(
    url.value,
    url.secrets.filter(({ start }) => start >= pathStart),
  );
  return {
    url: address,
    urlSecrets: Object.fromEntries([...slots.values].map(([name, text]) => [name, unescape(text)])),
    transport,
    auth: 'none',
    headers: pairs(template, 'header', values).filter(({ value }) => value !== ''),
  };
}

function localForm(
  target: LocalTarget,
  template: Template,
  values: Values,
  chosenVersion: string | undefined,
): LocalPackageForm {
  const { runner, entry, package: spec } = target;
  const version = chosenVersion || spec.version;
  const slots = new SecretSlots();
  return {
    runner,
    entry,
    package: version ? formatPackage(runner, spec.name, version) : spec.name,
    args: inPlace(template, 'argument', values).map(({ value, secrets }) =>
      slots.take(value, secrets),
    ),
    argSecrets: Object.fromEntries(slots.values),
    env: pairs(template, 'variable', values),
    egress: [],
  };
}

function emptyFields({ blanks }: Text, values: Values): string[] {
  return blanks
    .filter(({ field, fallback }) => fallback === undefined && !values.get(field.name))
    .map(({ field }) => field.name);
}

function inPlace({ texts }: Template, place: 'url' | 'argument', values: Values): Filled[] {
  return texts
    .filter((text) => text.place === place)
    .map((text) => {
      const empty = emptyFields(text, values);
      return empty.length > 0 ? refuseMissing(empty) : fill(text, values);
    });
}

function pairs(
  { texts }: Template,
  place: 'header' | 'variable',
  values: Values,
): { name: string; value: string; secret: boolean }[] {
  return texts
    .filter((text) => text.place === place && emptyFields(text, values).length === 0)
    .flatMap((text) => {
      const { value } = fill(text, values);
      if (text.isSecret && /^(?:Bearer ?)?$/.test(value)) return [];
      return { name: text.name, value, secret: text.isSecret || holdsSecret(text.name, value) };
    });
}

function fill({ place, name, value: text, blanks }: Text, values: Values): Filled {
  const given: SecretSpan[] = [];
  let value = '';
  let readTo = 0;
  for (const { start, end, field, fallback = '' } of blanks) {
    value += text.slice(readTo, start);
    readTo = end;
    const answer = values.get(field.name) || fallback;
    const isWholeUrl = place === 'url' && start === 0;
    if (!field.secret || isWholeUrl) {
      value += answer;
      continue;
    }
    const secret = place === 'url' ? encodeURIComponent(answer.toWellFormed()) : answer;
    if (value === 'Bearer') value += ' ';
    given.push({ start: value.length, end: value.length + secret.length, label: field.name });
    value += secret;
  }
  value += text.slice(readTo);
  return { value, secrets: merged([...given, ...spansOf(place, name, value)]) };
}
