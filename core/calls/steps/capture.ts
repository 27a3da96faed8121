// Each of these stands behind its rules, so what a rule blocked never gets this far.
import type { Step } from '../call.ts';

export const captureArguments: Step = (call, { capture }) => {
  if (capture.isOn) call.content = { arguments: call.credential.mask.json(call.arguments) };
  return undefined;
};

export const captureAnswer: Step = ({ content, response }) => {
  if (content) Object.assign(content, response?.answer);
  return undefined;
};
