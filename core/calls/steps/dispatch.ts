import { checkSoon } from '../../checks/check-soon.ts';
import { refusesCredential } from '../../connectors/probe.ts';
import type { JsonObject } from '../../json/value.ts';
import { type Answer, MODERN_VERSION } from '../../protocol/messages.ts';
import { paramHeaders } from '../../protocol/mirrored-headers.ts';
import type { Services } from '../../services.ts';
import { compiled } from '../../tools/compiled.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import type { Route } from '../../upstream/session-pool.ts';
import type { Call, Step } from '../call.ts';
import { Conversation } from '../conversation.ts';
import { answered, type Ending, outcomeUnknown, refusal } from '../ending.ts';
import { noteRefusal } from './credential.ts';
import { failFast, noteAnswered, noteUnanswered } from './dispatch-breaker.ts';
import { checkIfMisunderstood } from './dispatch-era.ts';

export const dispatch: Step = async (call, services) => {
  const refused = failFast(call);
  if (refused) return refused;

  const conversation = new Conversation(call, services);
  try {
    const answer = await converse(call, services, conversation);
    if (conversation.notices.pending) await conversation.notices.pending;
    noteAnswered(call, services);
    if (answer.error) checkIfMisunderstood(call, services, answer.error);
    call.response = conversation.ending ?? completed(answer);
    return undefined;
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    if (conversation.ending && failure.kind === 'cancelled' && !failure.mayHaveRun)
      return { ...conversation.ending, outcome: 'rejected' };
    noteUnanswered(call, services, failure);
    checkIfMisunderstood(call, services, failure);
    const asked = failure.kind === 'unauthorized' && (await noteRefusal(call, services, failure));
    const ending = asked || unanswered(failure, call.hasEffect);
    // The server has had an earlier round of this call, whatever became of the last.
    const wasReached = conversation.rounds > 0 && ending.outcome === 'rejected';
    return wasReached ? { ...ending, outcome: 'failed' } : ending;
  }
};

export function routeOf(call: Call, services: Services): Route {
  const { endpoint, grant } = call.credential;
  const { connector } = call.target;
  if (!connector.discovery) throw new Error('A connector that was never discovered was resolved');
  const { transport, protocol } = connector.discovery;
  // A new authorization may be another account, which must not inherit a session.
  const owner = `${call.agent.uid} ${grant?.authorization ?? connector.uid}`;
  const { id, uid, stdio } = connector;
  const { id: agentId, uid: agentUid } = call.agent;
  return {
    owner,
    endpoint,
    transport,
    protocol,
    isLocal: !!stdio,
    hasOwner() {
      const { agents, connectors } = services.organization.snapshot;
      const latest = connectors.get(id);
      if (agents.get(agentId)?.uid !== agentUid || latest?.uid !== uid) return false;
      const account = grant && services.grants.held(latest, grant.person);
      return latest.enabled && account?.authorization === grant?.authorization;
    },
    onToolsChanged: () => checkSoon(services, id),
  };
}

/** A modern server asks by answering `input_required`, and gets the call again with the input. */
async function converse(
  call: Call,
  services: Services,
  conversation: Conversation,
): Promise<Answer> {
  for (let params = call.params; ;) {
    const attempt = () => send(call, services, params, conversation);
    const answer = await attempt().catch((failure: unknown) =>
      sendWithNewToken(call, services, failure, attempt),
    );
    const input =
      answer.result?.resultType === 'input_required' &&
      (await conversation.nextRound(answer.result));
    if (!input) return answer;
    params = { ...call.params, ...input };
  }
}

function send(
  call: Call,
  services: Services,
  params: JsonObject,
  conversation: Conversation,
): Promise<Answer> {
  const { method, channel } = call.request;
  const { connector, tool } = call.target;
  const route = routeOf(call, services);
  // A modern server has no such method. It learns of the subscription when a stream wants it.
  if (method === 'resources/subscribe' && route.protocol === MODERN_VERSION)
    return Promise.resolve({ result: {} });

  const { dialogue } = channel;
  return services.upstreams.request(route, method, params, {
    timeoutMs: connector.timeoutSeconds * 1000,
    signal: channel.cancelled,
    paramHeaders: tool && paramHeaders(compiled(tool).forCalls.mirrored, call.arguments),
    capabilities: conversation.capabilities,
    logLevel: dialogue?.logLevel,
    onProgress: channel.progress && ((update) => conversation.progress(update)),
    onNotice: dialogue && ((notice, about) => conversation.notice(notice, about)),
    onQuestion: dialogue && ((...asked) => conversation.ask(...asked)),
    mayGoOn: dialogue && (() => conversation.mayGoOn()),
  });
}

/** A 401 proves that the call did not run, so it may be sent once more. */
async function sendWithNewToken(
  call: Call,
  services: Services,
  failure: unknown,
  attempt: () => Promise<Answer>,
): Promise<Answer> {
  const { credentials, grants } = services;
  const { connector } = call.target;
  const isRefusal = (error: unknown) =>
    error instanceof UpstreamFailure && refusesCredential(error);
  const { grant } = call.credential;
  const renewed = grant && isRefusal(failure) && (await grants.replace(connector, grant));
  if (!renewed) throw failure;

  call.credential = credentials.forCall(connector, renewed);
  return attempt().catch((second: unknown) => {
    if (isRefusal(second)) grants.noteRefusedAgain(renewed);
    throw second;
  });
}

function completed(answer: Answer): Ending {
  if (answer.error) return answered(answer);
  const { resultType = 'complete', ...result } = answer.result;
  if (resultType === 'complete') return answered({ result });
  return refusal(
    'upstream_unavailable',
    'The server answered with a kind of result that Sluice did not offer to take.',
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
