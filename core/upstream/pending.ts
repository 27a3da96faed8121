import type { JsonObject } from '../json/value.ts';
import type { LogLevel } from '../protocol/log-levels.ts';
import type { Answer } from '../protocol/messages.ts';
import type { Question } from '../protocol/questions.ts';
import { UpstreamFailure } from './failure.ts';
import type { Delivery } from './transport.ts';

/** Progress restarts a request's time-out, until it has run for this many times as long. */
export const PROGRESS_CEILING = 10;
const LINGER_MS = 1_000;

export type NoticeListener = (method: string, params: JsonObject) => void;

export interface RequestOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  /** `Mcp-Param-*`, which only a modern server is sent. */
  paramHeaders?: Record<string, string>;
  /** What the server is told that it may ask. */
  capabilities?: JsonObject;
  logLevel?: LogLevel;
  onProgress?: (progress: JsonObject) => void;
  /** For the other notifications that belong to this request. */
  onNotice?: NoticeListener;
  /** For a legacy server, which asks while the request stays open. It must not reject. */
  onQuestion?: (question: Question, withdrawn: AbortSignal, key?: string) => Promise<Answer>;
  /** Asked if a question came before the request, since its answer may have taken minutes. */
  mayGoOn?: () => boolean;
}

export interface PendingOwner {
  /** Sluice no longer waits for a request that the server may be working on. */
  gaveUp(id: number, reason: string): void;
  settled(id: number): void;
}

/** One request that awaits its answer, and its clock. */
export class Pending {
  readonly options: RequestOptions;
  readonly #outcome = Promise.withResolvers<Answer>();
  readonly #owner: PendingOwner;
  readonly #id: number;
  readonly #delivery: Delivery;
  readonly #timeout: NodeJS.Timeout;
  #ceiling: number;
  #questions: Set<AbortController> | undefined;

  constructor(owner: PendingOwner, id: number, delivery: Delivery, options: RequestOptions) {
    this.#owner = owner;
    this.#id = id;
    this.#delivery = delivery;
    this.options = options;
    this.#ceiling = performance.now() + options.timeoutMs * (PROGRESS_CEILING - 1);
    this.#timeout = setTimeout(this.#timeOut, options.timeoutMs);
    options.signal?.addEventListener('abort', this.#cancel);
    delivery.outcome.catch((failure: UpstreamFailure) => this.settle(failure));
  }

  /** Rejects only with an `UpstreamFailure`. */
  get answer(): Promise<Answer> {
    return this.#outcome.promise;
  }

  get isAsking(): boolean {
    return !!this.#questions?.size;
  }

  progress(update: JsonObject): void {
    if (performance.now() < this.#ceiling) this.#timeout.refresh();
    this.options.onProgress?.(update);
  }

  /** The time that a person takes is not the server's, so the clock stands still meanwhile. */
  async ask(
    question: Question,
    withdrawal: AbortController,
    key?: string,
  ): Promise<Answer | undefined> {
    const askedAt = performance.now();
    (this.#questions ??= new Set()).add(withdrawal);
    const answer = await this.options.onQuestion?.(question, withdrawal.signal, key);
    this.#questions.delete(withdrawal);
    this.#ceiling += performance.now() - askedAt;
    if (performance.now() >= this.#ceiling) this.#timeOut();
    else if (!this.#delivery.isSettled) this.#timeout.refresh();
    return withdrawal.signal.aborted ? undefined : answer;
  }

  settle(result: Answer | UpstreamFailure): void {
    if (this.#delivery.isSettled) return;
    this.#delivery.isSettled = true;
    clearTimeout(this.#timeout);
    this.options.signal?.removeEventListener('abort', this.#cancel);
    this.#questions?.forEach((withdrawal) => withdrawal.abort());

    const { exchange, resumption } = this.#delivery;
    resumption?.abort();
    if (result instanceof UpstreamFailure) {
      exchange.abort();
      this.#outcome.reject(result);
    } else {
      // A reply normally ends right after its answer; one that stays open is cut.
      exchange.abortAfter(LINGER_MS);
      this.#outcome.resolve(result);
    }
    this.#owner.settled(this.#id);
  }

  readonly #timeOut = () => {
    if (!this.isAsking && !this.#delivery.isSettled)
      this.#giveUp('timeout', 'The server did not answer in time.');
  };

  readonly #cancel = () => this.#giveUp('cancelled', 'The call was cancelled.');

  #giveUp(kind: 'timeout' | 'cancelled', message: string): void {
    const { sent } = this.#delivery.exchange;
    if (sent) this.#owner.gaveUp(this.#id, message);
    this.settle(new UpstreamFailure(kind, message, sent));
  }
}
