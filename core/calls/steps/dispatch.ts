import { checkSoon } from '../../checks/check-soon.ts';
import { challengeOf, refusesCredential } from '../../connectors/probe.ts';
import type { JsonObject } from '../../json/value.ts';
import type { Answer } from '../../protocol/messages.ts';
import { paramHeaders } from '../../protocol/mirrored-headers.ts';
import type { Services } from '../../services.ts';
import { compiled } from '../../tools/compiled.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import type { Call, Step } from '../call.ts';
import { answered, type Ending, outcomeUnknown, refusal } from '../ending.ts';

export const dispatch: Step = async (call, services) => {
  try {
    const answer = await send(call, services).catch((failure: unknown) =>
      sendWithNewToken(call, services, failure),
    );
    call.response = completed(answer);
    return undefined;
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    if (failure.kind === 'unauthorized') await noteRefusal(call, services, failure);
    return unanswered(failure, call.hasEffect);
  }
};

function send(call: Call, services: Services): Promise<Answer> {
  const {
    agent,
    credential: { endpoint, grant },
    request: { method, channel },
    target: { connector, tool },
  } = call;
  if (!connector.discovery) throw new Error('A connector that was never discovered was resolved');
  const { transport, protocol } = connector.discovery;
  // A new authorization may be another account, which must not inherit a session.
  const owner = `${agent.uid} ${grant?.authorization ?? connector.uid}`;
  const onToolsChanged = () => checkSoon(services, connector.id);
  const route = { owner, endpoint, transport, protocol, onToolsChanged };
  return services.upstreams.request(route, method, call.params, {
    timeoutMs: connector.timeoutSeconds * 1000,
    signal: channel.cancelled,
    paramHeaders: tool && paramHeaders(compiled(tool).forCalls.mirrored, call.arguments),
    onProgress: channel.progress && ((progress) => relayProgress(call, progress)),
  });
}

/** A 401 proves that the call did not run, so it may be sent once more. */
async function sendWithNewToken(call: Call, services: Services, failure: unknown): Promise<Answer> {
  const { credentials, grants } = services;
  const { connector } = call.target;
  const isRefusal = (error: unknown) =>
    error instanceof UpstreamFailure && refusesCredential(error);
  const { grant } = call.credential;
  const renewed = grant && isRefusal(failure) && (await grants.replace(connector, grant));
  if (!renewed) throw failure;

  call.credential = credentials.forCall(connector, renewed);
  return send(call, services).catch((second: unknown) => {
    if (isRefusal(second)) grants.noteRefusedAgain(renewed);
    throw second;
  });
}

/** Tells admins now what the next check would. */
async function noteRefusal(
  { credential: { grant }, target: { connector } }: Call,
  { grants, health }: Services,
  failure: UpstreamFailure,
): Promise<void> {
  if (refusesCredential(failure)) return health.noteRefusal(connector, failure.message);
  if (grant && (await grants.noteMissingScope(grant, challengeOf(failure))))
    await health.noteRefusal(connector, 'The server asks for more access: authorize it again.');
}

function relayProgress(call: Call, update: JsonObject): void {
  let progress: JsonObject | undefined = update;
  for (const filter of call.progressFilters) progress &&= filter(progress);
  if (progress) call.request.channel.progress?.(progress);
}

function completed(answer: Answer): Ending {
  if (answer.error) return answered(answer);
  const { resultType = 'complete', ...result } = answer.result;
  if (resultType === 'complete') return answered({ result });
  return refusal(
    'upstream_unavailable',
    'The server asked for further input, which Sluice did not offer.',
    { outcome: 'failed' },
  );
}

function unanswered(
  { kind, message, mayHaveRun, reply }: UpstreamFailure,
  hasEffect: boolean,
): Ending {
  const outcome = mayHaveRun ? 'failed' : 'rejected';
  if (kind === 'too_large') return refusal('result_too_large', message, { outcome });
  if (kind === 'unauthorized')
    return refusal('upstream_unauthorized', message, { outcome: reply ? 'failed' : 'rejected' });

  const wasCutOff = !reply && (kind === 'unreachable' || kind === 'protocol');
  if (mayHaveRun && (hasEffect || wasCutOff)) return outcomeUnknown(message);
  if (kind === 'timeout') return refusal('upstream_timeout', message, { outcome });
  const ending = refusal('upstream_unavailable', message, { outcome: reply ? 'failed' : outcome });
  return kind === 'cancelled' ? { ...ending, errorCode: 'cancelled' } : ending;
}
