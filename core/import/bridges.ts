// Programs that only carry stdio to a remote server. Sluice connects to that server itself.
import { type Pair, type RemoteTarget, Skip } from './model.ts';
import { splitPair, transportNamed } from './settings.ts';

const BRIDGE = /^(?:@[\w.-]+\/)?(mcp-remote|mcp-proxy|supergateway)(?:@.*|==.*)?$/;
const ADDRESS = /^(?:(?:https?|wss?):\/\/|\$|<|%)/i;
const FLAG_WITH_OTHER_VALUE = /^--(?:resource|host|static-oauth-.*|client-.*|token-url)$/;

export function bridgeNamed(name: string): string | undefined {
  return BRIDGE.exec(name)?.[1];
}

/** @returns nothing if the arguments name no remote server */
export function readBridge(
  bridge: string,
  args: string[],
  env: Pair[],
  notes: string[],
): RemoteTarget | undefined {
  const variables = new Map(env.map(({ name, value }) => [name, value]));
  // The bridge itself fills in the entry's variables.
  const rest = args
    .flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word)
    .map((word) => word.replace(/\$\{(\w+)\}/g, (all, name: string) => variables.get(name) ?? all));

  const target: RemoteTarget = { kind: 'remote', url: '', transport: 'auto', headers: [] };
  const next = (): string => rest.shift()?.trim() ?? '';
  const addBearer = (token: string) =>
    target.headers.push({ name: 'Authorization', value: `Bearer ${token}` });
  while (rest.length > 0) {
    const word = next();
    if (/^(?:-H|--headers?)$/.test(word)) target.headers.push(readHeader(next));
    else if (word === '--oauth2Bearer') addBearer(next());
    else if (word === '--ignore-tool') (target.ignoredTools ??= []).push(next());
    else if (word === '--transport') target.transport = remoteTransport(next());
    else if (word === '--sse' || word === '--streamableHttp')
      target.transport = remoteTransport(word);
    else if (FLAG_WITH_OTHER_VALUE.test(word)) next();
    else if (ADDRESS.test(word)) target.url ||= word;
  }
  if (!target.url || args.includes('--stdio')) return undefined;

  const token = bridge === 'mcp-proxy' && variables.get('API_ACCESS_TOKEN');
  if (token) addBearer(token);
  notes.push(`Sluice connects to the server itself, without ${bridge}.`);
  return target;
}

/** `Name: value`, or for mcp-proxy two arguments. */
function readHeader(next: () => string): Pair {
  const first = next().replace(/^(["'])(.*)\1$/s, '$2');
  const header = splitPair(first, ':') ?? { name: first, value: next() };
  if (!header.name) throw new Skip('A --header has no name and value after it.');
  return header;
}

/** `http-first` and `sse-first` fall back to the other, as `auto` does. */
function remoteTransport(name: string): RemoteTarget['transport'] {
  const transport = transportNamed(name.replace(/-only$/, ''));
  return transport === 'stdio' ? 'auto' : transport;
}
