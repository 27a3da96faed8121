import { secretsOfGrant } from '../../connectors/credentials.ts';
import type { Json } from '../../json/value.ts';
import { type Grant, usesOAuth } from '../../oauth/model.ts';
import type { Services } from '../../services.ts';
import { UpstreamFailure } from '../../upstream/failure.ts';
import { Mask } from '../../vault/mask.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

/** It waits only when an OAuth token has expired, which the renewal workflow normally prevents. */
export const prepareCredential: Step = (call, services) => {
  const { connector } = call.target;
  const grant = usesOAuth(connector) ? services.grants.usable(connector) : undefined;
  if (!(grant instanceof Promise)) return attach(call, services, grant);
  return grant.then(
    (renewed) => attach(call, services, renewed),
    (failure: unknown) => {
      if (!(failure instanceof UpstreamFailure)) throw failure;
      const isFinal = failure.kind === 'unauthorized';
      return refusal(isFinal ? 'upstream_unauthorized' : 'upstream_unavailable', failure.message);
    },
  );
};

function attach(call: Call, services: Services, grant: Grant | undefined): Ending | undefined {
  try {
    call.credential = services.credentials.forCall(call.target.connector, grant);
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    return refusal('upstream_unauthorized', "The connector's credential is missing.", {
      reason: failure.message,
    });
  }
  call.progressFilters.unshift((progress) => masked(call, services, progress));
  return undefined;
}

export const maskSecrets: Step = (call, services) => {
  const { response } = call;
  if (!response) return undefined;
  const { result, error } = response.answer;
  response.answer = error
    ? { error: masked(call, services, error) }
    : { result: masked(call, services, result) };
  return undefined;
};

function masked<Value extends Json>(
  { credential, target: { connector } }: Call,
  { grants }: Services,
  value: Value,
): Value {
  const hidden = credential.mask.json(value);
  // While the call ran, the server may have seen newer tokens on other calls.
  const latest = credential.grant && grants.held(connector);
  if (!latest || latest.tokens.access === credential.grant?.tokens.access) return hidden;
  return new Mask(secretsOfGrant(latest)).json(hidden);
}
