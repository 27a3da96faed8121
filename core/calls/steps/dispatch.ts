import type { JsonObject } from '../../json/value.ts';
import type { Answer } from '../../protocol/messages.ts';
import { paramHeaders } from '../../protocol/mirrored-headers.ts';
import { compiled } from '../../tools/compiled.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import type { Call, Step } from '../call.ts';
import { answered, type Ending, outcomeUnknown, refusal } from '../ending.ts';

export const dispatch: Step = async (call, { upstreams }) => {
  const {
    agent,
    request: { method, channel },
    target: { connector, tool },
  } = call;
  if (!connector.discovery) throw new Error('A connector that was never discovered was resolved');
  const { transport, protocol } = connector.discovery;
  const route = {
    owner: `${agent.uid} ${connector.uid}`,
    endpoint: call.credential.endpoint,
    transport,
    protocol,
  };
  try {
    const answer = await upstreams.request(route, method, call.params, {
      timeoutMs: connector.timeoutSeconds * 1000,
      signal: channel.cancelled,
      paramHeaders: tool && paramHeaders(compiled(tool).forCalls.mirrored, call.arguments),
      onProgress: channel.progress && ((progress) => relayProgress(call, progress)),
    });
    call.response = completed(answer);
    return undefined;
  } catch (failure) {
    if (failure instanceof UpstreamFailure) return unanswered(failure, call.hasEffect);
    throw failure;
  }
};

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
