import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../json/value.ts';
import {
  LATEST_LEGACY_VERSION,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  RPC_CODE,
  SLUICE_INFO,
} from '../protocol/messages.ts';
import { CARRIED_CAPABILITIES } from '../protocol/questions.ts';
import type { Endpoint } from './exchange.ts';
import { UpstreamFailure } from './failure.ts';
import { Session } from './session.ts';
import type { TransportName } from './transport.ts';

/** An open session, and what the server said of itself. */
export interface Greeting {
  session: Session;
  protocol: string;
  serverInfo: JsonObject;
  capabilities: JsonObject;
  instructions: string | undefined;
}

/** The milliseconds that are left of a time-out shared by several requests. */
export type TimeLeft = () => number;

export function timeLeftOf(timeoutMs: number): TimeLeft {
  const deadline = performance.now() + timeoutMs;
  return () => Math.max(1, deadline - performance.now());
}

/** Finds out which era and transport a server speaks. */
export async function greet(
  endpoint: Endpoint,
  transport: TransportName | 'auto',
  timeLeft: TimeLeft,
): Promise<Greeting> {
  if (transport === 'sse') return greetLegacy(endpoint, 'sse', timeLeft);
  let refusal: UpstreamFailure | undefined;
  const modern = await greetModern(endpoint, timeLeft).catch((failure: unknown) => {
    if (!(failure instanceof UpstreamFailure)) return;
    if (failure.kind === 'unreachable' && !failure.mayHaveRun) throw failure;
    if (failure.kind === 'unauthorized') refusal = failure;
  });
  if (modern) return modern;

  return greetLegacyOverEither(endpoint, transport, timeLeft).catch((failure: UpstreamFailure) => {
    // A modern server may turn `initialize` away before it looks for a credential.
    throw refusal && failure.kind === 'protocol' ? refusal : failure;
  });
}

async function greetLegacyOverEither(
  endpoint: Endpoint,
  transport: 'http' | 'auto',
  timeLeft: TimeLeft,
): Promise<Greeting> {
  try {
    return await greetLegacy(endpoint, 'http', timeLeft);
  } catch (failure) {
    const status = failure instanceof UpstreamFailure ? failure.reply?.status : undefined;
    if (transport === 'http' || (status !== 400 && status !== 404 && status !== 405)) throw failure;
    return greetLegacy(endpoint, 'sse', timeLeft).catch((sseFailure: UpstreamFailure) => {
      throw sseFailure.kind === 'unauthorized' || sseFailure.kind === 'gone' ? sseFailure : failure;
    });
  }
}

async function greetModern(endpoint: Endpoint, timeLeft: TimeLeft): Promise<Greeting | undefined> {
  const session = new Session(endpoint, 'http', MODERN_VERSION);
  // Some older servers ignore a method that they do not know, so this gets only half the time.
  const ask = () => session.request('server/discover', {}, { timeoutMs: timeLeft() / 2 });
  const first = await ask();
  const offersOurs =
    first.error?.code === RPC_CODE.unsupportedVersion &&
    namesModern(objectOrEmpty(first.error.data).supported);
  const { result } = offersOurs ? await ask() : first;
  if (!result || !namesModern(result.supportedVersions)) return undefined;
  const serverInfo = objectOrEmpty(result._meta)[META.serverInfo] ?? result.serverInfo;
  return greetingOf(session, MODERN_VERSION, { ...result, serverInfo });
}

function namesModern(versions: Json | undefined): boolean {
  return Array.isArray(versions) && versions.includes(MODERN_VERSION);
}

/** Discovery declares all capabilities, since some servers list a tool only for a client that can use it. */
export async function greetLegacy(
  endpoint: Endpoint,
  transport: TransportName,
  timeLeft: TimeLeft,
  capabilities: JsonObject = CARRIED_CAPABILITIES,
): Promise<Greeting> {
  const session = new Session(endpoint, transport);
  // Discovery has no agent whose roots it could give later.
  session.serverRequests.keepsRoots = capabilities !== CARRIED_CAPABILITIES && !!capabilities.roots;
  const fault = (message: string) => new UpstreamFailure('protocol', message, false);
  try {
    await session.transport.open(timeLeft());
    const { result, error } = await session.request(
      'initialize',
      { protocolVersion: LATEST_LEGACY_VERSION, capabilities, clientInfo: SLUICE_INFO },
      { timeoutMs: timeLeft() },
    );
    if (error) throw fault(`The server refused the handshake (JSON-RPC error ${error.code}).`);
    const protocol = textOrNothing(result.protocolVersion);
    if (!protocol || !isObject(result.capabilities))
      throw fault("The server's handshake is not that of MCP.");
    if (!LEGACY_VERSIONS.includes(protocol))
      throw fault('The server speaks an MCP revision that Sluice does not know.');

    session.protocol = protocol;
    session.serverCapabilities = result.capabilities;
    await session.notify('notifications/initialized', undefined, timeLeft());
    return greetingOf(session, protocol, result);
  } catch (failure) {
    session.close();
    throw failure;
  }
}

function greetingOf(session: Session, protocol: string, result: JsonObject): Greeting {
  return {
    session,
    protocol,
    serverInfo: objectOrEmpty(result.serverInfo),
    capabilities: objectOrEmpty(result.capabilities),
    instructions: textOrNothing(result.instructions),
  };
}
