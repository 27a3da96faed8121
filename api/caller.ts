import type { IncomingMessage } from 'node:http';
import { agentWithKey } from '../core/access/agents.ts';
import type { Agent } from '../core/access/model.ts';
import type { Services } from '../core/services.ts';
import { bearerToken } from './bearer.ts';

/** The agent at one of the agents' doors. */
export function callerOf(request: IncomingMessage, services: Services): Agent | undefined {
  const key = bearerToken(request);
  return key === undefined ? undefined : agentWithKey(services.organization.snapshot, key);
}

/** The `WWW-Authenticate` header for a request that `callerOf` did not know. */
export function turnAway(request: IncomingMessage, _services: Services): string {
  return bearerToken(request) === undefined ? 'Bearer' : 'Bearer error="invalid_token"';
}
