import { once } from 'node:events';
import type { LocalConnector } from '../../connectors/model.ts';
import { canonicalJson } from '../../json/canonical.ts';
import { reach } from '../../sandbox/reach.ts';
import type { Services } from '../../services.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';
import { checkAgain } from './recheck.ts';

/** It waits only for a local server that is stopped, or that this process has not called yet. */
export const awaitSandbox: Step = (call, services) => {
  const { connector } = call.target;
  if (!connector.stdio || services.credentials.local.held(connector)) return undefined;
  return untilStarted(call, services, connector);
};

async function untilStarted(
  call: Call,
  services: Services,
  connector: LocalConnector,
): Promise<Ending | undefined> {
  const { cancelled } = call.request.channel;
  const givenUp = AbortSignal.any([
    cancelled,
    AbortSignal.timeout(Math.ceil(connector.timeoutSeconds * 1000)),
  ]);
  const failure = await Promise.race([reach(services, connector), once(givenUp, 'abort')]);
  if (cancelled.aborted)
    return {
      ...refusal('upstream_unavailable', 'The call was cancelled.'),
      errorCode: 'cancelled',
    };
  if (Array.isArray(failure))
    return refusal(
      'upstream_timeout',
      'The local server is still starting, so the call was not sent.',
    );
  if (failure) {
    // The cause is for admins: it names packages, limits and settings.
    const message = 'The local server is not running, so the call was not sent.';
    return refusal('upstream_unavailable', message, { reason: failure.message });
  }

  // A start can take a minute, in which the caller may have lost its right to the call.
  const declared = () => canonicalJson(call.target.tool?.declaration ?? null);
  const asChecked = declared();
  const ending = await checkAgain(call, services);
  if (ending) return ending;
  const { connector: latest } = call.target;
  if (latest.stdio && services.credentials.local.held(latest) && declared() === asChecked)
    return undefined;
  return refusal(
    'upstream_unavailable',
    'The connector changed while its server started, so the call was not sent.',
  );
}
