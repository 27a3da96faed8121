import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { CARRIED_CAPABILITIES } from '../protocol/questions.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { greet, type Greeting, type TimeLeft, timeLeftOf } from './handshake.ts';
import type { Session } from './session.ts';
import type { TransportName } from './transport.ts';

const MAX_ITEMS = 10_000;
const MAX_LIST_CHARACTERS = 32 * 1024 * 1024;

/** What a server offers, as it sent it. */
export interface Offer extends JsonObject {
  transport: TransportName;
  protocol: string;
  /** Whether the server wants its address with the closing slash added or taken away. */
  flipsSlash: boolean;
  serverInfo: JsonObject;
  capabilities: JsonObject;
  instructions: string | undefined;
  tools: Json[];
  resources: Json[];
  resourceTemplates: Json[];
  prompts: Json[];
}

export interface DiscoveryOptions {
  transport: TransportName | 'auto';
  timeoutMs: number;
  /** Whether to list resources, templates and prompts too. */
  everything?: boolean;
}

export async function discover(endpoint: Endpoint, options: DiscoveryOptions): Promise<Offer> {
  const timeLeft = timeLeftOf(options.timeoutMs);
  const { session, ...greeting } = await greetWithEitherSlash(
    endpoint,
    options.transport,
    timeLeft,
  );
  const { capabilities } = greeting;

  // These are only shown to the admin, so a server that cannot list them still connects.
  const extra = (capability: string, method: string, key: string) =>
    options.everything && isObject(capabilities[capability])
      ? listAll(session, method, key, timeLeft).catch(() => [])
      : [];
  try {
    return {
      ...greeting,
      transport: session.transport.name,
      flipsSlash: session.endpoint !== endpoint,
      tools: await listAll(session, 'tools/list', 'tools', timeLeft, !capabilities.tools),
      resources: await extra('resources', 'resources/list', 'resources'),
      resourceTemplates: await extra('resources', 'resources/templates/list', 'resourceTemplates'),
      prompts: await extra('prompts', 'prompts/list', 'prompts'),
    };
  } finally {
    session.close();
  }
}

export function flipSlash(url: URL): URL {
  const flipped = new URL(url);
  flipped.pathname = url.pathname.endsWith('/') ? url.pathname.slice(0, -1) : `${url.pathname}/`;
  return flipped;
}

/** Python frameworks redirect `/mcp` to `/mcp/`. That is the same address, and the only one tried. */
export function slashRedirect(from: URL, failure: unknown): URL | undefined {
  const location = failure instanceof UpstreamFailure ? failure.reply?.headers.location : undefined;
  const url = flipSlash(from);
  const target = location === undefined ? null : URL.parse(location, from.href);
  return target?.host === url.host && target.pathname === url.pathname ? url : undefined;
}

async function greetWithEitherSlash(
  endpoint: Endpoint,
  transport: DiscoveryOptions['transport'],
  timeLeft: TimeLeft,
): Promise<Greeting> {
  try {
    return await greet(endpoint, transport, timeLeft);
  } catch (failure) {
    const url = slashRedirect(endpoint.url, failure);
    if (!url) throw failure;
    return greet({ ...endpoint, url }, transport, timeLeft);
  }
}

async function listAll(
  session: Session,
  method: string,
  key: string,
  timeLeft: TimeLeft,
  mayBeAbsent = false,
): Promise<Json[]> {
  const fault = (what: string) =>
    new UpstreamFailure('protocol', `The server's ${method} ${what}.`, false);
  const pages: Json[][] = [];
  const cursors = new Set<Json>();
  let count = 0;
  let characters = 0;

  for (let cursor: string | number | undefined; ;) {
    const { result, error } = await session.request(
      method,
      { cursor },
      { timeoutMs: timeLeft(), capabilities: CARRIED_CAPABILITIES },
    );
    if (error && mayBeAbsent && cursor === undefined) return [];
    if (error) throw fault(`failed (JSON-RPC error ${error.code})`);
    const page = result[key];
    if (!Array.isArray(page)) throw fault(`holds no "${key}" list`);

    pages.push(page);
    count += Math.max(1, page.length);
    characters += JSON.stringify(result).length;
    if (count > MAX_ITEMS) throw fault(`has more than ${MAX_ITEMS.toLocaleString('en')} items`);
    if (characters > MAX_LIST_CHARACTERS) throw fault('is larger than 32 MiB');

    // A cursor should be text, but some servers send a page number.
    const { nextCursor } = result;
    cursor = typeof nextCursor === 'number' ? nextCursor : textOrNothing(nextCursor);
    if (!cursor) return pages.flat();
    if (cursors.has(cursor)) throw fault('repeats a cursor, so its pages never end');
    cursors.add(cursor);
  }
}
