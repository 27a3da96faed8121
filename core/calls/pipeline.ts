import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import { Call, type CallRequest, type Step } from './call.ts';
import { type Ending, gatewayUnavailable, outcomeUnknown } from './ending.ts';
import { withHelp } from './help.ts';
import { collectApproval, requireApproval } from './steps/approval.ts';
import { applyArgumentRules } from './steps/argument-rules.ts';
import { authenticate, checkReadiness } from './steps/authenticate.ts';
import { captureArguments } from './steps/capture.ts';
import { noteAcceptance, prepareCredential, requireAccount } from './steps/credential.ts';
import { dispatch } from './steps/dispatch.ts';
import { limitRate } from './steps/limit.ts';
import { record, writeIntent } from './steps/record.ts';
import { checkAuthority, resolveTarget } from './steps/resolve.ts';
import { screenResult } from './steps/result-rules.ts';
import { serveToolSearch } from './steps/search.ts';
import { awaitSandbox } from './steps/sandbox.ts';
import { priceCall, reserveSpend } from './steps/spend.ts';
import { validateArguments } from './steps/validate.ts';

/** Every call from every door, and every approved call again when it is dispatched. */
const STEPS: Step[] = [
  checkReadiness,
  authenticate,
  serveToolSearch,
  collectApproval,
  resolveTarget,
  checkAuthority,
  limitRate,
  requireAccount,
  validateArguments,
  applyArgumentRules,
  priceCall,
  requireApproval,
  reserveSpend,
  awaitSandbox,
  prepareCredential,
  writeIntent,
  captureArguments,
  dispatch,
  noteAcceptance,
  screenResult,
];

/** Never rejects, and resolves only once the call's record is durable or the caller is refused. */
export function runCall(
  services: Services,
  request: CallRequest,
  origin?: Partial<Pick<CallRecord, '_id' | 'door' | 'triedBy' | 'runId' | 'round'>>,
): Promise<Ending> {
  const call = new Call(request);
  Object.assign(call.record, origin);
  return services.telemetry.watch(call, async () => {
    const ending = await record(call, services, await runSteps(call, services));
    return ending.errorCode ? withHelp(ending, call.record, services.settings.publicUrl) : ending;
  });
}

async function runSteps(call: Call, services: Services): Promise<Ending> {
  try {
    for (const step of STEPS) {
      let ending = step(call, services);
      // Most steps are synchronous, and an await for each would cost more than they do.
      if (ending instanceof Promise) ending = await ending;
      if (ending) return ending;
    }
    if (!call.response) throw new Error('The pipeline ended without a response');
    return call.response;
  } catch (error) {
    services.log.error({ err: error, request: call.record._id }, 'A call failed inside Sluice');
    const reason = 'Sluice failed while it handled the call; its log has the cause.';
    if (!call.response) return gatewayUnavailable(reason);
    return call.hasEffect ? outcomeUnknown(reason) : gatewayUnavailable(reason, 'failed');
  }
}
