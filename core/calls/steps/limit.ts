import type { Exhaustion } from '../../limits/model.ts';
import type { Step } from '../call.ts';
import { type Ending, gatewayUnavailable, refusal } from '../ending.ts';

export const limitRate: Step = (call, { log, rateLimits }) => {
  // An approved call was counted when it was asked.
  if (call.request.approval) return undefined;
  const taken = rateLimits.take(call.agent, call.target.tool);
  if (!(taken instanceof Promise)) return taken && rateLimited(taken);
  return taken.then(
    (exhausted) => exhausted && rateLimited(exhausted),
    (error: unknown) => {
      log.warn({ err: error, request: call.record._id }, 'A call could not be counted');
      return gatewayUnavailable('The rate limit could not be checked in MongoDB.');
    },
  );
};

function rateLimited({ quota: { on, calls, perSeconds }, retryAt }: Exhaustion): Ending {
  const seconds = Math.max(1, Math.ceil((retryAt - Date.now()) / 1000));
  const limit = `${calls} ${calls === 1 ? 'call' : 'calls'} in ${perSeconds} s`;
  return refusal(
    'rate_limited',
    `This ${on}'s limit of ${limit} is reached. Try again in ${seconds} s.`,
    { data: { retry_after_s: seconds } },
  );
}
