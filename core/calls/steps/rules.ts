import { isDeepStrictEqual } from 'node:util';
import { andThen, type Eventually } from '../../eventually.ts';
import type { JsonObject } from '../../json/value.ts';
import type { Answer, RpcError } from '../../protocol/messages.ts';
import { ELICITATION, type Question } from '../../protocol/questions.ts';
import type { Phase } from '../../rules/compile.ts';
import type { MessageKind } from '../../rules/fields.ts';
import { type Rule, RULE_ACTIONS } from '../../rules/model.ts';
import { levelsOf, rulesCovering, withoutRules } from '../../rules/rulebook.ts';
import type { Screened, Screening } from '../../screening/screen.ts';
import type { Services } from '../../services.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';
import { masksOf } from './credential.ts';
import { checkAgain } from './recheck.ts';

const BLOCKED = 'Tool invocation blocked by policy';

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
    // Large arguments can wait for seconds, in which the caller's rights or the rules may change.
    const ending = await checkAgain(call, services);
    if (ending) return ending;
    const latest = rulesCovering(services.organization.snapshot, call.target);
    return isDeepStrictEqual(latest, lists) ? decide(late) : applyArgumentRules(call, services);
  });
};

/** Masks the connector's secrets in the answer, and applies the result rules. */
export const screenResult: Step = (call, services) => {
  const { response } = call;
  if (!response) return undefined;
  const { error, result } = response.answer;
  const screened = screenMessage(call, services, 'results', error ?? result, kindOf(error));
  return andThen(screened, ({ message, isUnread }) => {
    if (message) response.answer = answerWith(message, error);
    else if (isUnread) call.response = blocked('The call ran, and the rules ran out of time.');
    else call.response = blocked('The call ran, and a rule blocked its result.');
    return undefined;
  });
};

/**
 * Masks progress, a log, a question or an announcement, and applies the result rules.
 * @returns nothing if it is blocked
 */
export function screenFromServer(
  call: Call,
  services: Services,
  message: JsonObject,
  kind: MessageKind = 'result',
): Eventually<JsonObject | undefined> {
  return passedOf(screenMessage(call, services, 'results', message, kind), services);
}

/**
 * An answer to a server's question travels the way that arguments do, so their rules read it.
 * @returns nothing if it is blocked
 */
export async function screenResponse(
  call: Call,
  services: Services,
  question: Question,
  { error, result }: Answer,
): Promise<Answer | undefined> {
  const kind = !error && question.method === ELICITATION ? 'form' : kindOf(error);
  const screened = screenMessage(call, services, 'arguments', error ?? result, kind);
  const passed = await passedOf(screened, services);
  return passed && answerWith(passed, error);
}

/** For a call that has reached its server. */
export function blocked(reason: string): Ending {
  return refusal('rule_blocked', BLOCKED, { outcome: 'failed', reason });
}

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

function screenMessage(
  call: Call,
  services: Services,
  phase: Phase,
  message: JsonObject,
  kind: MessageKind,
): Eventually<Screened> {
  const lists = rulesCovering(services.organization.snapshot, call.target);
  const masks = phase === 'results' ? masksOf(call, services) : [];
  const screening = { message, kind, phase, masks, levels: levelsOf(lists, phase) };
  return andThen(submit(call, services, screening), (screened) => {
    if (screened.verdict) note(call, lists, screened.verdict);
    return screened;
  });
}

function submit(call: Call, { screener }: Services, screening: Screening): Eventually<Screened> {
  return screener.screen(screening, {
    agent: call.agent.uid,
    connector: call.target.connector.uid,
  });
}

/** Outside the pipeline nobody could take a rejection, so what cannot be screened is withheld. */
function passedOf(screened: Eventually<Screened>, { log }: Services) {
  if (!(screened instanceof Promise)) return screened.message;
  return screened.then(
    ({ message }) => message,
    (error: unknown) => {
      log.error({ err: error }, 'A message could not be screened');
      return undefined;
    },
  );
}

function kindOf(error: RpcError | undefined): MessageKind {
  return error ? 'error' : 'result';
}

function answerWith(message: JsonObject, error: RpcError | undefined): Answer {
  return error ? { error: message as RpcError } : { result: message };
}

/** A record names one rule: of those with the strongest action, the first declared. */
function note(
  { record }: Call,
  lists: Rule[][],
  { rule, action }: NonNullable<Screened['verdict']>,
): void {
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
