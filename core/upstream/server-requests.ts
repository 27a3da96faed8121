import type { Json, JsonObject } from '../json/value.ts';
import { type Answer, RPC_CODE, rpcError } from '../protocol/messages.ts';
import { isQuestion, ROOTS } from '../protocol/questions.ts';
import type { Pending, RequestOptions } from './pending.ts';

/** Each answer takes a connection, and all connectors share the supply. */
const MAX_OWN_ANSWERS_IN_FLIGHT = 16;

/** What a legacy server asks in one session. */
export class ServerRequests {
  /** Whether a request for roots that comes between calls is kept for the next one. */
  keepsRoots = false;

  readonly #post: (message: JsonObject) => Promise<void>;
  /** By the JSON of their ids. */
  readonly #open = new Map<string, AbortController>();
  #keptRootsId: Json | undefined;
  #ownAnswersInFlight = 0;

  constructor(post: (message: JsonObject) => Promise<void>) {
    this.#post = (message) => post(message).catch(() => {});
  }

  get owesRoots(): boolean {
    return this.#keptRootsId !== undefined;
  }

  /** `during` is the request whose caller can be asked, if there is one. */
  take(id: Json, { method, params }: JsonObject, during: Pending | undefined): void {
    const question = { method, params };
    if (isQuestion(question) && during?.options.onQuestion) {
      const key = JSON.stringify(id);
      const withdrawal = new AbortController();
      this.#open.set(key, withdrawal);
      void during.ask(question, withdrawal, nameIn(id)).then((answer) => {
        if (!this.#open.delete(key)) return;
        // On a shared stream it may not have been about that call, so the server still waits.
        if (!answer) this.take(id, question, undefined);
        else if (answer.error) this.#answerAlone(id, answer);
        else void this.#post({ id, ...answer });
      });
    } else if (method === ROOTS && this.keepsRoots) {
      this.#keptRootsId = id;
    } else {
      const unknown = rpcError(RPC_CODE.methodNotFound, 'Method not found');
      this.#answerAlone(id, method === 'ping' ? { result: {} } : unknown);
    }
  }

  withdraw(id: Json | undefined): void {
    if (id === this.#keptRootsId) this.#keptRootsId = undefined;
    const key = JSON.stringify(id);
    this.#open.get(key)?.abort();
    this.#open.delete(key);
  }

  /** Servers ask for roots right after the handshake, and should have them before the next call. */
  async giveRoots(ask: NonNullable<RequestOptions['onQuestion']>): Promise<void> {
    const id = this.#keptRootsId;
    this.#keptRootsId = undefined;
    await this.#post({ id, ...(await ask({ method: ROOTS }, new AbortController().signal)) });
  }

  /** For answers that no agent had to give, of which a server can draw any number. */
  #answerAlone(id: Json, answer: Answer): void {
    if (this.#ownAnswersInFlight === MAX_OWN_ANSWERS_IN_FLIGHT) return;
    this.#ownAnswersInFlight++;
    void this.#post({ id, ...answer }).then(() => this.#ownAnswersInFlight--);
  }
}

/** A legacy server's own name for a question is its id. Sluice numbers those that have none. */
function nameIn(id: Json): string | undefined {
  return typeof id === 'string' && /^(?!input-)[\w-]{1,64}$/.test(id) ? id : undefined;
}
