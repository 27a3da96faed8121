import { claimApproval, settleDispatched } from '../../approvals/claim.ts';
import type { Services } from '../../services.ts';
import type { Charge } from '../../spend/model.ts';
import { PROGRESS_CEILING } from '../../upstream/pending.ts';
import { type Call, CONVERSATION_MS, type Step } from '../call.ts';
import { type Ending, gatewayUnavailable, outcomeUnknown } from '../ending.ts';
import { capExceeded, chargeFor, markCharged, releaseSpend } from './spend.ts';

const NOT_WRITTEN = 'Records could not be written to MongoDB.';

/** An action leaves its trace first, so that no crash can hide that it may have run. */
export const writeIntent: Step = (call, services) =>
  call.hasEffect ? storeIntent(call, services) : undefined;

async function storeIntent(call: Call, services: Services): Promise<Ending | undefined> {
  // Two handshakes at most, then the call itself up to its ceiling.
  const roundMs = call.target.connector.timeoutSeconds * 1000 * (PROGRESS_CEILING + 3);
  // A server that asks for input has one round before the conversation, and one at its very end.
  const longestMs = call.request.channel.dialogue ? 2 * roundMs + CONVERSATION_MS : roundMs;
  call.record.intent = {
    process: services.presence.processId,
    dueAt: new Date(Date.now() + longestMs),
  };
  const charge = chargeFor(call, services);
  const obstacle = await commitTo(call, services, charge).catch((error: unknown) => {
    services.log.warn({ err: error, request: call.record._id }, 'An intent could not be written');
    return gatewayUnavailable(NOT_WRITTEN);
  });
  if (obstacle) call.record.intent = undefined;
  else markCharged(call, charge);
  return obstacle;
}

/** The intent, its charge and an approval's claim are one write: a crash leaves all or none. */
async function commitTo(
  call: Call,
  services: Services,
  charge: Charge | undefined,
): Promise<Ending | undefined> {
  const { approval } = call.request;
  const intent = { ...call.record, costMicros: call.record.priceMicros };
  if (approval) return claimApproval(services, approval, intent, charge);

  call.recordState = 'written';
  if (!charge) {
    await services.recorder.write(intent, 'added');
    return undefined;
  }
  const shortfall = await services.spend.reserve(charge, intent);
  if (!shortfall) return undefined;
  call.recordState = 'unwritten';
  return capExceeded(shortfall);
}

/** The last step of every call, however it ended. An answer with no record is withheld. */
export async function record(call: Call, services: Services, ending: Ending): Promise<Ending> {
  if (ending.outcome === 'rejected') await releaseSpend(call, services);
  if (call.capturedArguments !== undefined) {
    // The agent's own answer, so nothing is kept that masking or a rule withheld from it.
    await services.capture.keep(call.record, {
      arguments: call.capturedArguments,
      ...ending.answer,
    });
  }
  const { approval } = call.request;
  if (approval) await settleDispatched(services, approval, call, ending);
  if (call.recordState === 'with approval') return ending;

  try {
    await services.recorder.write(
      call.recordOf(ending),
      call.recordState === 'written' ? 'replaced' : 'added',
    );
    return ending;
  } catch {
    const ran = ending.outcome !== 'rejected' && ending.outcome !== 'pending';
    if (ran && call.hasEffect) {
      services.recorder.keep({
        ...call.recordOf(ending),
        reason:
          'The agent was told outcome_unknown, because this record could not be written in time.',
      });
      return outcomeUnknown(NOT_WRITTEN);
    }
    const withheld = gatewayUnavailable(NOT_WRITTEN, ran ? 'failed' : 'rejected');
    services.recorder.keep(call.recordOf(withheld));
    return withheld;
  }
}
