import type { Step } from '../call.ts';

/** Stands last before dispatch, so that it keeps only what every rule and person let through. */
export const captureArguments: Step = (call, { capture }) => {
  if (!capture.isOn) return undefined;
  // A prompt or a resource is asked for by its params.
  const sent = call.target.tool ? call.arguments : { ...call.params, _meta: undefined };
  call.capturedArguments = call.credential.mask.json(sent);
  return undefined;
};
