import { andThen, type Eventually } from '../../eventually.ts';
import type { JsonObject } from '../../json/value.ts';
import type { Answer, RpcError } from '../../protocol/messages.ts';
import { ELICITATION, type Question } from '../../protocol/questions.ts';
import type { Phase } from '../../rules/compile.ts';
import type { MessageKind } from '../../rules/fields.ts';
import { levelsOf, rulesCovering } from '../../rules/rulebook.ts';
import type { Screened } from '../../screening/screen.ts';
import type { Services } from '../../services.ts';
import type { Call, Step } from '../call.ts';
import { type Ending, refusal } from '../ending.ts';
import { BLOCKED, note, submit } from '../verdicts.ts';
import { masksOf } from './credential.ts';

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
