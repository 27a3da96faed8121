import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { type Listing, readListing } from '../tools/listing.ts';
import { discover } from '../upstream/discover.ts';
import { type ConnectionErrorCode, UpstreamFailure } from '../upstream/failure.ts';
import type { ConnectionWithSecrets } from './connection-form.ts';
import type { Credentials } from './credentials.ts';
import type { Discovery } from './model.ts';

const MAX_LABEL_LENGTH = 200;
const MAX_INSTRUCTIONS_LENGTH = 256 * 1024;
const KNOWN_CAPABILITIES = ['tools', 'resources', 'prompts', 'completions', 'logging'];

export interface ConnectionError {
  code: ConnectionErrorCode;
  message: string;
  suggestsOAuth: boolean;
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

export type Probe = Found | { ok: false; error: ConnectionError };

/** Asks a server what it offers. It stores nothing and calls no tool. */
export async function probe(
  credentials: Credentials,
  target: ConnectionWithSecrets,
  { timeoutSeconds, everything }: { timeoutSeconds: number; everything?: boolean },
): Promise<Probe> {
  try {
    const { endpoint, mask } = credentials.prepare(target);
    const { transport } = target.connection;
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
        instructions: label(offer.instructions, MAX_INSTRUCTIONS_LENGTH) || undefined,
      },
      capabilities: mask.json(offer.capabilities),
      tools: readListing(mask.json(offer.tools)),
      resources: mask.json(offer.resources),
      resourceTemplates: mask.json(offer.resourceTemplates),
      prompts: mask.json(offer.prompts),
    };
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    const { kind, message, suggestsOAuth } = failure;
    const code = kind === 'too_large' || kind === 'cancelled' ? 'protocol' : kind;
    return { ok: false, error: { code, message, suggestsOAuth } };
  }
}
