import { UpstreamFailure } from '../../upstream/failure.ts';
import type { Step } from '../call.ts';
import { refusal } from '../ending.ts';

export const prepareCredential: Step = (call, { credentials }) => {
  try {
    call.credential = credentials.forCall(call.target.connector);
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    return refusal('upstream_unauthorized', "The connector's credential is missing.", {
      reason: failure.message,
    });
  }
  const { mask } = call.credential;
  call.progressFilters.unshift((progress) => mask.json(progress));
  return undefined;
};

export const maskSecrets: Step = (call) => {
  const {
    response,
    credential: { mask },
  } = call;
  if (!response) return undefined;
  const { result, error } = response.answer;
  response.answer = error ? { error: mask.json(error) } : { result: mask.json(result) };
  return undefined;
};
