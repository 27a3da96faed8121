import {
  isObject,
  type Json,
  type JsonObject,
  objectOrEmpty,
  textOrNothing,
} from '../json/value.ts';
import { describeAuthorization } from '../oauth/discovery.ts';
import type { Grant } from '../oauth/model.ts';
import type { SandboxFault } from '../sandbox/model.ts';
import { type Listing, readListing } from '../tools/listing.ts';
import { discover } from '../upstream/discover.ts';
import { type ConnectionErrorCode, UpstreamFailure } from '../upstream/failure.ts';
import type { ConnectionWithSecrets } from './connection-form.ts';
import type { Credential, Credentials } from './credentials.ts';
import type { Connection, Discovery } from './model.ts';

const MAX_LABEL_LENGTH = 200;
const MAX_INSTRUCTIONS_LENGTH = 256 * 1024;
const METADATA_TIMEOUT_MS = 3_000;
const KNOWN_CAPABILITIES = ['tools', 'resources', 'prompts', 'completions', 'logging'];

export interface ConnectionError {
  code: ConnectionErrorCode;
  message: string;
  suggestsOAuth: boolean;
  /** Why a local server did not start. */
  sandbox?: SandboxFault;
}

export interface Found {
  ok: true;
  discovery: Discovery;
  capabilities: JsonObject;
  tools: Listing[];
  resources: Json[];
  resourceTemplates: Json[];
  prompts: Json[];
}

export interface Failed {
  ok: false;
  error: ConnectionError;
  /** The `WWW-Authenticate` header of a refusal. */
  challenge?: string;
  /** Whether it was the credential itself that the server refused. */
  refusesCredential?: boolean;
}

export type Probe = Found | Failed;

export interface ProbeOptions {
  timeoutSeconds: number;
  everything?: boolean;
  grant?: Grant;
}

/** Asks a server what it offers. It stores nothing and calls no tool. */
export async function probe(
  credentials: Credentials,
  target: ConnectionWithSecrets,
  options: ProbeOptions,
): Promise<Probe> {
  try {
    const credential = credentials.prepare(target, options.grant);
    return await readOffer(credential, target.connection.transport, options);
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    const failed = failedBy(failure);
    if (failure.kind === 'unauthorized' && failure.reply && target.connection.auth.kind !== 'oauth')
      failed.error.suggestsOAuth ||= await publishesOAuth(credentials, target);
    return failed;
  }
}

/** @throws an `UpstreamFailure` */
export async function readOffer(
  { endpoint, mask }: Credential,
  transport: Connection['transport'],
  { timeoutSeconds, everything }: ProbeOptions,
): Promise<Found> {
  const offer = await discover(endpoint, {
    transport,
    timeoutMs: timeoutSeconds * 1000,
    everything,
  });
  const label = (value: Json | undefined, limit: number) =>
    mask
      .text(textOrNothing(value) ?? '')
      .slice(0, limit)
      .toWellFormed();
  return {
    ok: true,
    discovery: {
      transport: offer.transport,
      protocol: offer.protocol,
      flipsSlash: offer.flipsSlash,
      server: {
        name: label(offer.serverInfo.name, MAX_LABEL_LENGTH),
        version: label(offer.serverInfo.version, MAX_LABEL_LENGTH),
      },
      capabilities: KNOWN_CAPABILITIES.filter((name) => isObject(offer.capabilities[name])),
      announcesChanges: objectOrEmpty(offer.capabilities.tools).listChanged === true,
      instructions: label(offer.instructions, MAX_INSTRUCTIONS_LENGTH) || undefined,
    },
    capabilities: mask.json(offer.capabilities),
    tools: readListing(mask.json(offer.tools)),
    resources: mask.json(offer.resources),
    resourceTemplates: mask.json(offer.resourceTemplates),
    prompts: mask.json(offer.prompts),
  };
}

export function failedBy(failure: UpstreamFailure): Failed {
  const { kind, message, suggestsOAuth } = failure;
  const code = kind === 'too_large' || kind === 'cancelled' ? 'protocol' : kind;
  return {
    ok: false,
    error: { code, message, suggestsOAuth },
    challenge: challengeOf(failure),
    refusesCredential: refusesCredential(failure),
  };
}

export function challengeOf({ reply }: UpstreamFailure): string | undefined {
  return reply?.headers['www-authenticate']?.toString();
}

/** A 403 refuses only the one request. A failure with no reply is a refused handshake. */
export function refusesCredential({ kind, reply, mayHaveRun }: UpstreamFailure): boolean {
  return kind === 'unauthorized' && !mayHaveRun && reply?.status !== 403;
}

/** For a server whose 401 does not say where its metadata is. */
async function publishesOAuth(
  credentials: Credentials,
  target: ConnectionWithSecrets,
): Promise<boolean> {
  const offer = await describeAuthorization(credentials.outbound, {
    url: credentials.prepare(target).endpoint.url,
    trust: target.connection.trust,
    signal: AbortSignal.timeout(METADATA_TIMEOUT_MS),
  }).catch(() => undefined);
  return offer !== undefined;
}
