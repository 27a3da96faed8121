import type { IncomingMessage } from 'node:http';
import { agentWithKey } from '../core/access/agents.ts';
import type { Agent } from '../core/access/model.ts';
import { doorAt } from '../core/inbound/resources.ts';
import { looksLikeAccessToken, TOKEN_FAULTS, type TokenFault } from '../core/inbound/tokens.ts';
import type { Services } from '../core/services.ts';
import { bearerToken } from './bearer.ts';
import { clientAddress } from './client-address.ts';
import { signInHints } from './inbound/metadata.ts';

/** The same for every bad key, so that it tells a stranger nothing. */
export const UNKNOWN_CALLER =
  "Send an agent's key as Authorization: Bearer <key>. If you did, it is mistyped, replaced or revoked: ask whoever manages the agent for a new one. A client that signed in must sign in again.";

/** The agent at one of the agents' doors, by its key or by the token of a client that signed in. */
export function callerOf(request: IncomingMessage, services: Services): Agent | undefined {
  const bearer = bearerToken(request);
  if (bearer === undefined) return undefined;
  const checked = checkToken(bearer, request, services);
  // The organization's file may give an agent a key of any shape.
  return typeof checked === 'object'
    ? checked
    : agentWithKey(services.organization.snapshot, bearer);
}

/** Records a request that `callerOf` did not know. @returns its `WWW-Authenticate` header */
export function turnAway(request: IncomingMessage, services: Services): string {
  const { clientTokens, settings, trail } = services;
  const door = doorAt(request.url ?? '');
  const hints = door === undefined ? [] : signInHints(door, request, settings);
  const bearer = bearerToken(request);
  if (bearer === undefined) return `Bearer ${hints.join(', ')}`.trim();

  const checked = checkToken(bearer, request, services);
  const reason = typeof checked === 'string' ? TOKEN_FAULTS[checked] : "It is no agent's key.";
  trail.refuse({
    what: 'token',
    reason,
    target: clientTokens.agentNameIn(bearer) ?? "The agents' doors",
    address: clientAddress(request, settings),
  });
  return ['Bearer error="invalid_token"', `error_description="${reason}"`, ...hints].join(', ');
}

function checkToken(
  bearer: string,
  { url = '' }: IncomingMessage,
  { clientTokens }: Services,
): Agent | TokenFault | undefined {
  return looksLikeAccessToken(bearer) ? clientTokens.check(bearer, doorAt(url)) : undefined;
}
