import { isObject } from '../../json/value.ts';
import { compiled } from '../../tools/compiled.ts';
import type { Step } from '../call.ts';
import { decision } from '../ending.ts';

export const validateArguments: Step = (call) => {
  const { tool } = call.target;
  // An approved call passed when it was asked, and redaction since may have left the schema behind.
  if (!tool || call.request.approval) return undefined;
  const args = call.arguments;
  const fault = isObject(args)
    ? compiled(tool).forCalls.validate?.(args)
    : 'arguments must be an object';
  if (!fault) return undefined;
  return decision('invalid_arguments', `The tool was not called, because ${fault}.`, {
    reason: "The arguments do not fit the tool's approved schema.",
  });
};
