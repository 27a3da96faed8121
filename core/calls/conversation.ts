// All that passes between a server and an agent while their call is open. It is one call
// throughout: approved, charged and recorded once.
import { setTimeout as sleep } from 'node:timers/promises';
import { type JsonObject, objectOrEmpty, textOrNothing } from '../json/value.ts';
import { isHeardAt } from '../protocol/log-levels.ts';
import { type Answer, NOTICE, RPC_CODE, rpcError } from '../protocol/messages.ts';
import { isQuestion, missingCapability, type Question } from '../protocol/questions.ts';
import { NoticeQueue } from '../screening/notice-queue.ts';
import type { Services } from '../services.ts';
import { type Call, CONVERSATION_MS, type Dialogue } from './call.ts';
import { type Ending, refusal } from './ending.ts';
import { capabilitiesFor, isStillAllowed, recordWaiting, screenNotice } from './steps/input.ts';
import { blocked, screenFromServer, screenResponse } from './steps/result-rules.ts';

const BLOCKED = 'Blocked by policy';
const QUESTION_MS = 15 * 60_000;
const MAX_OPEN_QUESTIONS = 32;
const MAX_ROUNDS = 32;
/** A server that returns state and asks nothing wants a moment. */
const IDLE_ROUND_MS = 250;

export class Conversation {
  /** What the server is told that it may ask. */
  readonly capabilities: JsonObject | undefined;
  /** Set once policy has stopped a question or an answer. It stands in for the server's reply. */
  ending: Ending | undefined;
  /** How often a modern server has answered `input_required`. */
  rounds = 0;
  readonly notices = new NoticeQueue();

  readonly #call: Call;
  readonly #services: Services;
  #endsAt: number | undefined;
  #recorded: Promise<boolean> | undefined;
  #asked = 0;
  #open = 0;

  constructor(call: Call, services: Services) {
    this.#call = call;
    this.#services = services;
    const declared = call.request.channel.dialogue?.capabilities;
    this.capabilities = declared && capabilitiesFor(call.target.connector, declared);
  }

  progress(update: JsonObject): void {
    this.notices.add(
      update,
      (given) => screenFromServer(this.#call, this.#services, given),
      (passed) => this.#call.request.channel.progress?.(passed),
    );
  }

  notice(method: string, params: JsonObject): void {
    const { dialogue } = this.#call.request.channel;
    const isWanted =
      method === NOTICE.log
        ? isHeardAt(dialogue?.logLevel, params.level)
        : method === NOTICE.elicitationComplete;
    if (!isWanted) return;
    this.notices.add(
      params,
      (given) => screenNotice(this.#call, this.#services, method, given),
      (passed) => dialogue?.notify(method, passed),
    );
  }

  /** Asked before each further step of a call that has waited. If not, `ending` says why. */
  mayGoOn(): boolean {
    if (!this.ending && !isStillAllowed(this.#call, this.#services)) {
      const reason = 'The call was no longer allowed after its server had asked for input.';
      this.ending = refusal('unknown_tool', 'Unknown tool', { outcome: 'failed', reason });
    }
    return !this.ending;
  }

  /** Never rejects. An error is for the server to hear. */
  async ask(question: Question, withdrawn: AbortSignal, key?: string): Promise<Answer> {
    const { dialogue } = this.#call.request.channel;
    if (!dialogue || missingCapability(question, this.capabilities))
      return rpcError(RPC_CODE.methodNotFound, 'The client does not offer this.');
    if (!this.mayGoOn()) return noAnswer(BLOCKED);
    if (this.#open === MAX_OPEN_QUESTIONS) return noAnswer('Too many questions are open.');

    this.#open++;
    return this.#put(question, dialogue, withdrawn, key).finally(() => this.#open--);
  }

  /**
   * Answers a modern server's `input_required`.
   * @returns what to add to the params for the next round; nothing, once `ending` is set
   */
  async nextRound(result: JsonObject): Promise<JsonObject | undefined> {
    const requests = Object.entries(objectOrEmpty(result.inputRequests));
    const questions = requests.filter((entry): entry is [string, Question] => isQuestion(entry[1]));
    const requestState = textOrNothing(result.requestState);
    if (++this.rounds > MAX_ROUNDS || this.#timeLeft() <= 0)
      return this.#fail('The server went on asking for input.');
    if (questions.length < requests.length || (requests.length === 0 && requestState === undefined))
      return this.#fail("The server's request for input is not one that MCP defines.");

    const missing = questions
      .map(([, each]) => missingCapability(each, this.capabilities))
      .filter((each) => each !== undefined);
    if (missing.length > 0) {
      this.ending = undeclared(missing);
      return undefined;
    }
    if (questions.length === 0) await sleep(IDLE_ROUND_MS);

    const spoiled = new AbortController();
    const responses = await Promise.all(
      questions.map(async ([key, question]) => {
        const { result: response } = await this.ask(question, spoiled.signal, key);
        if (!response) spoiled.abort();
        return [key, response] as const;
      }),
    );
    if (spoiled.signal.aborted) {
      const unanswered = 'The server asked for input, and the client gave none.';
      this.ending ??= { ...failed(unanswered), errorCode: 'cancelled' };
    }
    if (!this.mayGoOn()) return undefined;
    const inputResponses = responses.length > 0 ? Object.fromEntries(responses) : undefined;
    return { inputResponses, requestState };
  }

  /** Carries a question to the agent and its answer back, each past the rules. */
  async #put(
    question: Question,
    dialogue: Dialogue,
    withdrawn: AbortSignal,
    key: string | undefined,
  ): Promise<Answer> {
    const [call, services] = [this.#call, this.#services];
    const { cancelled } = call.request.channel;
    const name = await this.#nameFor(key);
    const params = await screenFromServer(call, services, question.params ?? {});
    if (!params) return this.#stop(blocked('The server asked for input, and a rule blocked that.'));

    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), Math.min(QUESTION_MS, this.#timeLeft()));
    const givenUp = AbortSignal.any([withdrawn, cancelled, late.signal, services.stopping]);
    const isRecorded =
      !givenUp.aborted && (await (this.#recorded ??= recordWaiting(call, services)));
    const answer =
      isRecorded && !givenUp.aborted
        ? await dialogue.ask(name, { method: question.method, params }, givenUp)
        : undefined;
    clearTimeout(timer);
    late.abort();
    if (!answer) return noAnswer('The client gave no answer.');

    if (!this.mayGoOn()) return noAnswer(BLOCKED);
    return (
      (await screenResponse(call, services, question, answer)) ??
      this.#stop(blocked("A rule blocked the answer to the server's question."))
    );
  }

  /** The server's own name for a question is kept unless masking or a rule would touch it. */
  async #nameFor(key: string | undefined): Promise<string> {
    const passed =
      key !== undefined && (await screenFromServer(this.#call, this.#services, { name: key }));
    return passed && passed.name === key ? key : `input-${++this.#asked}`;
  }

  #timeLeft(): number {
    return (this.#endsAt ??= performance.now() + CONVERSATION_MS) - performance.now();
  }

  #stop(ending: Ending): Answer {
    this.ending ??= ending;
    return noAnswer(BLOCKED);
  }

  #fail(message: string): undefined {
    this.ending = failed(message);
  }
}

function noAnswer(message: string): Answer {
  return rpcError(RPC_CODE.internal, message);
}

function failed(message: string): Ending {
  return refusal('upstream_unavailable', message, { outcome: 'failed' });
}

function undeclared(missing: JsonObject[]): Ending {
  const requiredCapabilities = Object.fromEntries(missing.flatMap((each) => Object.entries(each)));
  const names = Object.keys(requiredCapabilities).join(' and ');
  const reason = `The server needs ${names}, which the client has not declared or the connector does not allow.`;
  return {
    answer: rpcError(RPC_CODE.missingCapability, reason, { requiredCapabilities }),
    outcome: 'failed',
    errorCode: 'upstream_error',
    reason,
  };
}
