import type { z } from 'zod';
import type { Json } from '../../core/json/value.ts';
import { followTry, type Try, tryTool } from '../../core/tries/tries.ts';
import type * as contract from '../contract/tries.ts';
import type { Handlers } from './handler.ts';

function tryView({ requestId, approvalId, ending }: Try): z.output<typeof contract.tried> {
  return {
    request_id: requestId,
    approval_id: approvalId ?? null,
    outcome: ending?.outcome ?? 'pending',
    error_code: ending ? (ending.errorCode ?? null) : 'approval_pending',
    result: ending?.answer.result ?? null,
    error: ending?.answer.error ?? null,
  };
}

export const tryHandlers: Handlers<typeof contract.tryRoutes> = {
  'POST /api/agents/{name}/tries': async ({ params, body, principal, services }) => {
    const asked = { ...body, agent: params.name, arguments: body.arguments as Json };
    return tryView(await tryTool(services, principal, asked));
  },

  'GET /api/agents/{name}/tries/{approval_id}': async ({ params, principal, services }) =>
    tryView(await followTry(services, principal, params.name, params.approval_id)),
};
