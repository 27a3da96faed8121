import { isDeepStrictEqual } from 'node:util';
import type { Rule } from '../../rules/model.ts';
import { levelsOf, rulesCovering, withoutRules } from '../../rules/rulebook.ts';
import type { Screened, Screening } from '../../screening/screen.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';
import { BLOCKED, note, submit } from '../verdicts.ts';
import { checkAgain } from './recheck.ts';
import { validateArguments } from './validate.ts';

export const applyArgumentRules: Step = (call, services) => {
  const lists = rulesCovering(services.organization.snapshot, call.target);
  if (lists.length === 0) return undefined;
  const { approval } = call.request;
  // An approved call has been through the rules of its day, so only newer ones look at it.
  const all = levelsOf(lists, 'arguments');
  const levels = approval ? withoutRules(all, approval.ruleDigests) : all;
  const decide = (screened: Screened) =>
    approval && !screened.isUnread
      ? decideAgain(call, lists, screened)
      : decideOnArguments(call, lists, screened);

  const screening: Screening = {
    message: call.params,
    kind: 'params',
    phase: 'arguments',
    masks: [],
    levels,
  };
  const screened = submit(call, services, screening);
  if (!(screened instanceof Promise)) return decide(screened);
  return screened.then(async (late) => {
    // Large arguments can wait for seconds, in which rights, the tool or the rules may change.
    const { tool } = call.target;
    const ending =
      (await checkAgain(call, services)) ??
      (call.target.tool === tool ? undefined : await validateArguments(call, services));
    if (ending) return ending;
    const latest = rulesCovering(services.organization.snapshot, call.target);
    return isDeepStrictEqual(latest, lists) ? decide(late) : applyArgumentRules(call, services);
  });
};

function decideOnArguments(call: Call, lists: Rule[][], screened: Screened): Ending | undefined {
  const { message, verdict, isUnread } = screened;
  if (!verdict) return undefined;
  note(call, lists, verdict);
  // A subscription lives on under the address that the agent gave, so that cannot be rewritten.
  const isSpoiled =
    call.request.method === 'resources/subscribe' && message?.uri !== call.params.uri;
  if (!message || isSpoiled) {
    const reason = isUnread
      ? 'The rules ran out of time on the arguments.'
      : `Rule ${verdict.rule.id} blocked the arguments.`;
    return refusal('rule_blocked', BLOCKED, { reason });
  }
  call.params = message;
  return undefined;
}

/** A person consented to exactly these arguments, so a new rule can stop them but not change them. */
function decideAgain(call: Call, lists: Rule[][], { verdict }: Screened): Ending | undefined {
  if (!verdict) return undefined;
  const { rule, action } = verdict;
  if (action === 'detect') {
    if (call.record.rule === undefined) note(call, lists, verdict);
    return undefined;
  }
  Object.assign(call.record, { rule: rule.id, ruleAction: action });
  const effect = action === 'block' ? 'blocks its arguments' : 'would change its arguments';
  return refusal('rule_blocked', BLOCKED, {
    reason: `Rule ${rule.id} is new since the call was made, and ${effect}.`,
  });
}
