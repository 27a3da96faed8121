// Errors in how a connector's entry says to reach its server.
import { unescape } from 'node:querystring';
import { headerNameFaults, headerValueFault } from '../connectors/headers.ts';
import { localPackageFaults } from '../connectors/local.ts';
import { parseServerUrl, placeholdersIn } from '../connectors/server-url.ts';
import type { Place } from './place.ts';
import type { ConnectorEntry } from './schema.ts';
import type { Remains } from './shape.ts';

type Entry = Remains<ConnectorEntry>;

const REMOTE_KEYS = [
  'url',
  'urlSecrets',
  'transport',
  'token',
  'oauth',
  'headers',
  'ownAccounts',
] as const;
const PLACEHOLDER_NAME = /^[\w.-]{1,100}$/;

export function checkServer(entry: Entry, place: Place): void {
  if (place.has(entry, 'stdio')) {
    for (const key of REMOTE_KEYS.filter((key) => entry[key] !== undefined))
      place.at(key).error(`"${key}" is for a remote server, and this one has stdio; keep one.`);
    if (entry.stdio) checkLocal(entry.stdio, place.at('stdio'));
    return;
  }
  if (!place.has(entry, 'url')) place.error('A connector needs a url, or stdio; add one.');
  if (entry.url !== undefined) checkUrl(entry.url, entry, place);
  if (entry.headers) checkHeaders(entry.headers, place.at('headers'));

  const authorizations = [
    entry.token && 'token',
    entry.oauth && 'oauth',
    Object.keys(entry.headers ?? {}).some((name) => /^authorization$/i.test(name)) && 'headers',
  ].filter((key) => typeof key === 'string');
  if (authorizations.length > 1)
    place.error(`${authorizations.join(' and ')} each set the Authorization header; keep one.`);
}

function checkUrl(url: string, entry: Entry, place: Place): void {
  const parsed = place.at('url').attempt(() => parseServerUrl(url));
  checkPlaceholders(entry.urlSecrets, [url], 'the url', place.at('urlSecrets'));
  if (
    parsed &&
    placeholdersIn(unescape(parsed.username + parsed.password) + parsed.host).length > 0
  )
    return place.at('url').error('A {name} can stand only in the path or the query; move it.');
  for (const name of placeholdersIn(url).filter((name) => !(name in (entry.urlSecrets ?? {}))))
    place
      .at('url')
      .error(`The url has {${name}}; add ${name}: { secret: env/NAME } to urlSecrets.`);
}

function checkPlaceholders(
  secrets: Entry['urlSecrets'],
  texts: string[],
  where: string,
  place: Place,
): void {
  for (const name of Object.keys(secrets ?? {})) {
    if (!PLACEHOLDER_NAME.test(name))
      place.at(name).error('This name has an unsupported character; use letters, digits and "_".');
    else if (!texts.some((text) => text.includes(`{${name}}`)))
      place.at(name).error(`This secret is not used; put {${name}} in ${where}, or remove it.`);
  }
}

function checkHeaders(headers: NonNullable<Entry['headers']>, place: Place): void {
  const entries = Object.entries(headers);
  if (entries.length === 0) place.error('The header map is empty; add a header or remove it.');
  const nameFaults = headerNameFaults(entries.map(([name]) => name));
  for (const [index, [name, header]] of entries.entries()) {
    const nameFault = nameFaults.get(index);
    if (nameFault) place.at(name).error(nameFault);
    // A name that is at fault may be a whole header line, secret and all.
    const shown = nameFault ? `number ${index + 1}` : name;
    if (header) checkOneSource(header, `Header ${shown}`, place.at(name));
    const valueFault = header?.value !== undefined && headerValueFault(shown, header.value.trim());
    if (valueFault) place.at(name, 'value').error(valueFault);
  }
}

function checkOneSource(
  entry: { value?: string; secret?: string },
  subject: string,
  place: Place,
): void {
  if (entry.value !== undefined && entry.secret !== undefined)
    place.error(`${subject} has both value and secret; keep one.`);
  if (!place.has(entry, 'value') && !place.has(entry, 'secret'))
    place.error(`${subject} has neither value nor secret; give it one.`);
}

function checkLocal(stdio: NonNullable<Entry['stdio']>, place: Place): void {
  const env = Object.entries(stdio.env ?? {});
  for (const [name, variable] of env)
    if (variable) checkOneSource(variable, 'This variable', place.at('env', name));
  const args = (stdio.args ?? []).map((argument) => argument ?? '');
  checkPlaceholders(stdio.argSecrets, args, 'args', place.at('argSecrets'));
  if (stdio.runner === undefined || stdio.package === undefined) return;

  const faults = localPackageFaults({
    runner: stdio.runner,
    package: stdio.package,
    entry: stdio.entry,
    args,
    env: env.map(([name]) => name),
    egress: (stdio.egress ?? []).map((host) => host ?? 'cut.out'),
  });
  for (const { key, index = -1, message } of faults)
    place.at(key, key === 'env' ? (env[index]?.[0] ?? '') : index).error(message);
}
