import type { Approval } from '../../approvals/model.ts';
import type { JsonObject } from '../../json/value.ts';
import type { RpcError } from '../../protocol/messages.ts';
import { type Reader, readError, readParams, readResult } from '../../rules/fields.ts';
import { inspect, type Verdict } from '../../rules/inspect.ts';
import { type Rule, RULE_ACTIONS } from '../../rules/model.ts';
import { levelsOf, rulesCovering, withoutRules } from '../../rules/rulebook.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

const BLOCKED = 'Tool invocation blocked by policy';

export const applyArgumentRules: Step = (call, { organization: { snapshot } }) => {
  const lists = rulesCovering(snapshot, call.target);
  if (lists.length === 0) return undefined;
  const { approval, channel } = call.request;
  if (channel.progress)
    call.progressFilters.push((progress) => screenReply(call, lists, progress, readResult));
  if (approval) return applyNewRules(call, lists, approval);

  const verdict = inspect(call.params, readParams, levelsOf(lists, 'arguments'));
  if (!verdict) return undefined;
  note(call, lists, verdict);
  if (!verdict.message) {
    const reason = `Rule ${verdict.rule.id} blocked the arguments.`;
    return refusal('rule_blocked', BLOCKED, { reason });
  }
  call.params = verdict.message;
  return undefined;
};

export const applyResultRules: Step = (call, { organization: { snapshot } }) => {
  const lists = rulesCovering(snapshot, call.target);
  const { response } = call;
  if (lists.length === 0 || !response) return undefined;

  const { result, error } = response.answer;
  const passed = error
    ? screenReply(call, lists, error, readError)
    : screenReply(call, lists, result, readResult);
  if (passed) response.answer = error ? { error: passed as RpcError } : { result: passed };
  else {
    call.response = refusal('rule_blocked', BLOCKED, {
      outcome: 'failed',
      reason: 'The call ran, and a rule blocked its result.',
    });
  }
  return undefined;
};

/**
 * An approved call has been through the rules of its day, and a person consented to exactly what
 * they left. So only newer rules look at it, and they can stop it but not change it.
 */
function applyNewRules(call: Call, lists: Rule[][], approval: Approval): Ending | undefined {
  const levels = withoutRules(levelsOf(lists, 'arguments'), approval.ruleDigests);
  const verdict = inspect(call.params, readParams, levels);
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

/** @returns nothing if it is blocked */
function screenReply(
  call: Call,
  lists: Rule[][],
  reply: JsonObject,
  read: Reader,
): JsonObject | undefined {
  const levels = levelsOf(lists, 'results');
  const verdict = levels.length > 0 ? inspect(reply, read, levels) : undefined;
  if (!verdict) return reply;
  note(call, lists, verdict);
  return verdict.message;
}

/** A record names one rule: of those with the strongest action, the first declared. */
function note({ record }: Call, lists: Rule[][], { rule, action }: Verdict): void {
  if (record.ruleAction) {
    const position = (id?: string) => lists.flat().findIndex((listed) => listed.id === id);
    const order =
      RULE_ACTIONS.indexOf(action) - RULE_ACTIONS.indexOf(record.ruleAction) ||
      position(rule.id) - position(record.rule);
    if (order >= 0) return;
  }
  record.rule = rule.id;
  record.ruleAction = action;
}
