import { checkSoon } from '../../checks/check-soon.ts';
import type { Connector } from '../../connectors/model.ts';
import type { Services } from '../../services.ts';
import { Breaker } from '../../upstream/breaker.ts';
import type { UpstreamFailure } from '../../upstream/failure.ts';
import type { Call } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

/** One for each tool that has timed out, so that it stops no other. An edited connector starts afresh. */
const breakers = new WeakMap<Connector, Map<string, Breaker>>();

export function failFast(call: Call): Ending | undefined {
  // A person's approval is not spent on a guess.
  if (call.request.approval) return undefined;
  const waitMs = breakers.get(call.target.connector)?.get(subjectOf(call))?.admit(call.agent.uid);
  if (!waitMs) return undefined;
  const seconds = Math.ceil(waitMs / 1000);
  return refusal(
    'upstream_unavailable',
    `The last calls like this one all timed out, so it was not sent. Try again in ${seconds} s.`,
    { data: { retry_after_s: seconds } },
  );
}

export function noteAnswered(call: Call, services: Services): void {
  const { connector } = call.target;
  const ofConnector = breakers.get(connector);
  if (ofConnector?.get(subjectOf(call))?.isOpen) checkSoon(services, connector.id);
  ofConnector?.delete(subjectOf(call));
}

/** Only a wait counts. A refused connection fails fast already, and works the moment that it can. */
export function noteUnanswered(call: Call, services: Services, failure: UpstreamFailure): void {
  if (failure.kind !== 'timeout' && !failure.wasSlowToConnect) return;
  const { connector } = call.target;
  const subject = subjectOf(call);
  const ofConnector = breakers.get(connector) ?? new Map<string, Breaker>();
  const breaker = ofConnector.get(subject) ?? new Breaker();
  breakers.set(connector, ofConnector.set(subject, breaker));
  if (!breaker.noteTimeOut(call.agent.uid)) return;

  const message = `Calls of ${subject} keep timing out, so Sluice refuses them at once and tries one every few seconds.`;
  services.health
    .note(connector, { code: 'timeout', message, suggestsOAuth: false })
    .catch((error: unknown) => services.log.warn({ err: error }, 'A hang could not be noted'));
}

function subjectOf({ request, target }: Call): string {
  return target.tool?.name ?? request.method;
}
