// One entry's settings, under the names that the different clients give them.
import { splitWords } from './command-line.ts';
import { isSettings, type Settings, type Value } from './document.ts';
import { type Pair, type RemoteTarget, Skip, type ToolFilter } from './model.ts';

export const COMMAND_KEYS = ['command', 'cmd'];
export const URL_KEYS = [
  'httpUrl',
  'url',
  'serverUrl',
  'serverURL',
  'server_url',
  'baseUrl',
  'sseUrl',
  'uri',
  'endpoint',
];

const TYPES = new Map<string, RemoteTarget['transport'] | 'stdio'>([
  ['stdio', 'stdio'],
  ['local', 'stdio'],
  ['http', 'http'],
  ['streamablehttp', 'http'],
  ['httpstream', 'http'],
  ['streamable', 'http'],
  ['sse', 'sse'],
]);

export function transportNamed(name: string): RemoteTarget['transport'] | 'stdio' {
  return TYPES.get(name.toLowerCase().replace(/[^a-z]/g, '')) ?? 'auto';
}

export interface Launch {
  kind: 'command';
  words: string[];
  env: Pair[];
}

/** Some clients keep the same settings one level down. */
export function flattened(entry: Settings): Settings {
  const { transport, command, requestInit, requestOptions } = entry;
  const nested = [requestInit, requestOptions, transport].filter(isSettings);
  const zed = isSettings(command) ? { ...command, command: command.path } : {};
  return Object.assign({}, entry, ...nested, zed) as Settings;
}

export function isDisabled({ disabled, enabled, isActive }: Settings): boolean {
  return (
    [true, 'true'].some((yes) => disabled === yes) ||
    [false, 'false'].some((no) => enabled === no || isActive === no)
  );
}

export function connectionOf(entry: Settings): RemoteTarget | Launch {
  const typeName = [entry.type, entry.transport, entry.transportType].find(isText) ?? '';
  const type = transportNamed(typeName);
  const urlKey = URL_KEYS.find((key) => isText(entry[key]));
  const command = COMMAND_KEYS.map((key) => entry[key]).find(Boolean);

  if (urlKey && !(command && type === 'stdio')) {
    const implied = urlKey === 'httpUrl' ? 'http' : urlKey === 'sseUrl' ? 'sse' : 'auto';
    return {
      kind: 'remote',
      url: (entry[urlKey] as string).trim(),
      transport: type === 'http' || type === 'sse' ? type : implied,
      headers: headersOf(entry),
    };
  }
  if (!command) throw new Skip(whyNoServer(entry));
  const args = entry.args ?? entry.arguments ?? [];
  return {
    kind: 'command',
    words: [
      ...(isText(command) ? [command.trim()] : textsOf(command, 'command')),
      ...(typeof args === 'string' ? splitWords(args) : textsOf(args, 'args')),
    ],
    env: pairsOf(entry.env ?? entry.environment ?? entry.envs, 'env', '='),
  };
}

function whyNoServer(entry: Settings): string {
  const key = [...URL_KEYS, ...COMMAND_KEYS].find((name) => entry[name] !== undefined);
  if (key) return `Its "${key}" is ${typeof entry[key] === 'string' ? 'empty' : 'not text'}.`;
  return entry.source === 'extension' || entry.settings
    ? 'An extension of the editor provides it, so the file does not say how to run it.'
    : 'It has neither a "command" nor a "url".';
}

function headersOf(entry: Settings): Pair[] {
  const headers = pairsOf(entry.headers ?? entry.http_headers ?? entry.httpHeaders, 'headers', ':');
  const variable = entry.bearer_token_env_var ?? entry.bearerTokenEnvVar;
  const token = isText(variable)
    ? `\${${variable}}`
    : [entry.bearerToken, entry.bearer_token, entry.authorization_token].find(isText);
  return token ? [...headers, { name: 'Authorization', value: `Bearer ${token}` }] : headers;
}

export function toolFilterOf(entry: Settings): ToolFilter | undefined {
  const listed = (...keys: string[]): string[] | undefined =>
    keys
      .map((key) => entry[key])
      .find(Array.isArray)
      ?.filter(isText);
  const named = listed('includeTools', 'enabledTools', 'enabled_tools', 'tools');
  const only = named?.length && !named.includes('*') ? named : undefined;
  const except = listed('excludeTools', 'disabledTools', 'disabled_tools') ?? [];
  return only || except.length > 0 ? { only, except } : undefined;
}

export function isText(value: Value | undefined): value is string {
  return typeof value === 'string' && value.trim() !== '';
}

function textsOf(list: Value, key: string): string[] {
  if (!Array.isArray(list) || list.some((item) => typeof item === 'object'))
    throw new Skip(`Its "${key}" is not a list of strings.`);
  return list.map(String);
}

export function splitPair(text: string, separator: string): Pair | undefined {
  const at = text.indexOf(separator);
  return at > 0 ? { name: text.slice(0, at).trim(), value: text.slice(at + 1) } : undefined;
}

/** From an object, or from a list of `name=value` or of `{name, value}`. */
function pairsOf(given: Value | undefined, key: string, separator: string): Pair[] {
  const malformed = (): never => {
    throw new Skip(`Its "${key}" is not an object of names and strings.`);
  };
  const pairOf = (name: Value | undefined, value: Value | undefined): Pair[] => {
    if (value === null) return [];
    if (typeof name !== 'string' || value === undefined || typeof value === 'object')
      return malformed();
    return [{ name: name.trim(), value: String(value) }];
  };
  if (!given) return [];
  if (isSettings(given))
    return Object.entries(given).flatMap(([name, value]) => pairOf(name, value));
  if (!Array.isArray(given)) return malformed();
  return given.flatMap((item) => {
    if (isSettings(item)) return pairOf(item.name ?? item.key, item.value);
    return (isText(item) && splitPair(item, separator)) || malformed();
  });
}
