import type { ClientTraits, Dialogue } from '../../core/calls/call.ts';
import { isObject, type JsonObject } from '../../core/json/value.ts';
import type { LogLevel } from '../../core/protocol/log-levels.ts';
import { type Answer, NOTICE } from '../../core/protocol/messages.ts';
import type { Question } from '../../core/protocol/questions.ts';
import type { HttpChannel } from './channel.ts';

/** What one request of a modern client gets: the call's answer, or its open questions. */
export type Turn = { answer: Answer } | { questions: JsonObject };

interface OpenQuestion {
  question: Question;
  settle(answer?: Answer): void;
}

/** One call of a modern client, which cannot be asked on a stream and so takes several requests. */
export class Rounds implements Dialogue {
  readonly capabilities: JsonObject | undefined;
  readonly logLevel: LogLevel | undefined;
  readonly channel: HttpChannel;
  readonly #open = new Map<string, OpenQuestion>();
  /** Input that came with the first request, before anything was asked. */
  readonly #offered: Map<string, unknown>;
  #answer: Answer | undefined;
  #turn: PromiseWithResolvers<Turn> | undefined;

  constructor(channel: HttpChannel, traits: ClientTraits, offered: JsonObject) {
    this.channel = channel;
    this.capabilities = traits.capabilities;
    this.logLevel = traits.logLevel;
    this.#offered = new Map(Object.entries(offered));
  }

  notify(method: string, params: JsonObject): void {
    if (method === NOTICE.log) this.channel.notify(method, params);
  }

  ask(key: string, question: Question, givenUp: AbortSignal): Promise<Answer | undefined> {
    const offered = this.#offered.get(key);
    if (isObject(offered) && this.#offered.delete(key)) return Promise.resolve({ result: offered });

    return new Promise((resolve) => {
      const withdraw = () => settle();
      const settle = (answer?: Answer) => {
        this.#open.delete(key);
        givenUp.removeEventListener('abort', withdraw);
        resolve(answer);
      };
      this.#open.set(key, { question, settle });
      givenUp.addEventListener('abort', withdraw);
      // Questions that were asked together go out together.
      setImmediate(() => this.#takeTurn());
    });
  }

  finish(answer: Answer): void {
    this.#answer = answer;
    this.#takeTurn();
  }

  /** Questions that the responses leave open are asked again. */
  next(responses: JsonObject = {}): Promise<Turn> {
    for (const [key, result] of Object.entries(responses))
      if (isObject(result)) this.#open.get(key)?.settle({ result });
    const turn = (this.#turn = Promise.withResolvers<Turn>());
    this.#takeTurn();
    return turn.promise;
  }

  #takeTurn(): void {
    if (!this.#turn || (!this.#answer && this.#open.size === 0)) return;
    const questions = this.#open.entries().map(([key, { question }]) => [key, question] as const);
    this.#turn.resolve(
      this.#answer ? { answer: this.#answer } : { questions: Object.fromEntries(questions) },
    );
    this.#turn = undefined;
    this.#offered.clear();
    this.channel.detach();
  }
}
