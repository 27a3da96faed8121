import { type Exhaustion, noticeOf } from '../../limits/model.ts';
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

function rateLimited(exhausted: Exhaustion): Ending {
  const { message, seconds } = noticeOf(exhausted);
  return refusal('rate_limited', message, { data: { retry_after_s: seconds } });
}
