import type { Approval } from '../../approvals/model.ts';
import { foldKey } from '../../json/fold-key.ts';
import { type Json, type JsonObject, objectOrEmpty } from '../../json/value.ts';
import type { Answer, RpcError } from '../../protocol/messages.ts';
import { ELICITATION, type Question } from '../../protocol/questions.ts';
import type { Phase } from '../../rules/compile.ts';
import { type Reader, readError, readParams, readResult } from '../../rules/fields.ts';
import { inspect, type Verdict } from '../../rules/inspect.ts';
import { type Rule, RULE_ACTIONS } from '../../rules/model.ts';
import { levelsOf, rulesCovering, withoutRules } from '../../rules/rulebook.ts';
import type { Services } from '../../services.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';

const BLOCKED = 'Tool invocation blocked by policy';
const FORM_ACTIONS = new Set<Json | undefined>(['accept', 'decline', 'cancel']);

export const applyArgumentRules: Step = (call, { organization: { snapshot } }) => {
  const lists = rulesCovering(snapshot, call.target);
  if (lists.length === 0) return undefined;
  const { approval, method } = call.request;
  if (approval) return applyNewRules(call, lists, approval);

  const verdict = inspect(call.params, readParams, levelsOf(lists, 'arguments'));
  if (!verdict) return undefined;
  note(call, lists, verdict);
  // A subscription lives on under the address that the agent gave, so that cannot be rewritten.
  const isSpoiled = method === 'resources/subscribe' && verdict.message?.uri !== call.params.uri;
  if (!verdict.message || isSpoiled) {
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

  const passed = screenAnswer(call, lists, 'results', response.answer, readResult);
  if (passed) response.answer = passed;
  else call.response = blocked('The call ran, and a rule blocked its result.');
  return undefined;
};

/**
 * For progress, logs, questions and announcements.
 * @returns nothing if it is blocked
 */
export function screenFromServer(
  call: Call,
  { organization: { snapshot } }: Services,
  message: JsonObject,
  read: Reader,
): JsonObject | undefined {
  return screenMessage(call, rulesCovering(snapshot, call.target), 'results', message, read);
}

/**
 * An answer to a server's question travels the way that arguments do, so their rules read it.
 * @returns nothing if it is blocked
 */
export function screenResponse(
  call: Call,
  { organization: { snapshot } }: Services,
  question: Question,
  answer: Answer,
): Answer | undefined {
  const read = question.method === ELICITATION ? readFilledForm : readResult;
  return screenAnswer(call, rulesCovering(snapshot, call.target), 'arguments', answer, read);
}

/** For a call that has reached its server. */
export function blocked(reason: string): Ending {
  return refusal('rule_blocked', BLOCKED, { outcome: 'failed', reason });
}

/** Each field of a form counts as an argument of that name, however `content` is spelled. */
const readFilledForm: Reader = (form, visit) => {
  const read = ([key, value]: [string, Json | undefined]) => {
    if (key === 'action' && FORM_ACTIONS.has(value)) return [key, value];
    if (foldKey(key) === 'content') return [key, readParams({ arguments: value }, visit).arguments];
    return [key, objectOrEmpty(readParams({ other: { [key]: value } }, visit).other)[key]];
  };
  return Object.fromEntries(Object.entries(form).map(read)) as JsonObject;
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

function screenAnswer(
  call: Call,
  lists: Rule[][],
  phase: Phase,
  { result, error }: Answer,
  read: Reader,
): Answer | undefined {
  const passed = screenMessage(call, lists, phase, error ?? result, error ? readError : read);
  return passed && (error ? { error: passed as RpcError } : { result: passed });
}

function screenMessage(
  call: Call,
  lists: Rule[][],
  phase: Phase,
  message: JsonObject,
  read: Reader,
): JsonObject | undefined {
  const levels = levelsOf(lists, phase);
  const verdict = levels.length > 0 ? inspect(message, read, levels) : undefined;
  if (!verdict) return message;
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
