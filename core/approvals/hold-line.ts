// An approved call runs on a worker, and its agent waits on any replica or not at all. These are
// the two ends of the line between them.
import type { Call, Channel } from '../calls/call.ts';
import { unattendedChannel } from '../calls/call.ts';
import { recordWaiting } from '../calls/steps/input.ts';
import { type JsonObject, objectOrEmpty, textOrNothing } from '../json/value.ts';
import { isHeardAt } from '../protocol/log-levels.ts';
import { type Answer, answerIn, NOTICE } from '../protocol/messages.ts';
import { missingCapability, type Question } from '../protocol/questions.ts';
import type { Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { type Approval, questionPayload } from './model.ts';

/** Progress must rise, so a sign of life adds too little to get in the way of the server's own. */
const BEAT_STEP = 1e-6;

const newsTopic = (approvalId: string) => `approval ${approvalId}`;
const answerTopic = (questionId: string) => `question ${questionId}`;

/** The worker's end. News is for whoever waits now; a question is stored until someone does. */
export function approvedChannel(services: Services, approval: Approval): Channel {
  const notify = (method: string, params: JsonObject) =>
    services.relay.offer(newsTopic(approval._id), { method, params });
  return {
    ...unattendedChannel(),
    progress: (update) => notify(NOTICE.progress, update),
    dialogue: approval.client && {
      ...approval.client,
      notify,
      ask: (key, question, givenUp) =>
        askThroughStore(services, approval, { key, question }, givenUp),
    },
  };
}

interface StoredQuestion extends JsonObject {
  key: string;
  question: Question;
}

async function askThroughStore(
  { approvals, log, payloads, relay }: Services,
  { _id }: Approval,
  stored: StoredQuestion,
  givenUp: AbortSignal,
): Promise<Answer | undefined> {
  const id = newId();
  const answer = relay.next(answerTopic(id), givenUp);
  try {
    await payloads.write(questionPayload(_id, id), stored);
    await approvals.updateIf(_id, {}, { $push: { questions: id } });
    const given = await answer;
    await approvals.updateIf(_id, {}, { $pull: { questions: id } });
    return given && answerIn(given);
  } catch (error) {
    log.warn({ err: error, approval: _id }, 'A question could not be stored');
    return undefined;
  }
}

/** The waiting agent's end. Masks and rules have been applied at the other. */
export class HoldLine implements Disposable {
  readonly #services: Services;
  readonly #call: Call;
  readonly #onAsked: (wasAnswered: boolean) => void;
  readonly #unsubscribe: () => void;
  /** Each question that was taken up. Its withdrawal goes once the agent is done with it. */
  readonly #questions = new Map<string, AbortController | undefined>();
  #lastProgress: (JsonObject & { progress: number }) | undefined;

  constructor(
    services: Services,
    call: Call,
    approvalId: string,
    onAsked: (wasAnswered: boolean) => void,
  ) {
    this.#services = services;
    this.#call = call;
    this.#onAsked = onAsked;
    this.#unsubscribe = services.relay.subscribe(newsTopic(approvalId), ({ method, params }) =>
      this.#pass(textOrNothing(method) ?? '', objectOrEmpty(params)),
    );
  }

  get isAsking(): boolean {
    return this.#questions.values().some(Boolean);
  }

  /** Shows the agent that its call is alive. */
  beat({ status }: Approval): void {
    const { channel } = this.#call.request;
    if (!channel.progress) return channel.keepAlive();
    const message =
      status === 'pending'
        ? 'Waiting for a person to approve this call.'
        : 'The call was approved, and is running.';
    this.#progress({ progress: 0, total: this.#lastProgress?.total, message });
  }

  /** Puts the approval's new questions to the agent, and withdraws those that are gone. */
  async follow({ _id, questions = [] }: Approval): Promise<void> {
    for (const [id, withdrawal] of this.#questions)
      if (!questions.includes(id)) withdrawal?.abort();

    const { dialogue } = this.#call.request.channel;
    const fresh = questions.filter((id) => !this.#questions.has(id));
    if (!dialogue || fresh.length === 0) return;
    if (!(await recordWaiting(this.#call, this.#services))) return;
    const read = (id: string) => this.#services.payloads.read(questionPayload(_id, id));
    const stored = (await Promise.all(fresh.map(read))) as StoredQuestion[];

    for (const [position, id] of fresh.entries()) {
      const { key, question } = stored[position] as StoredQuestion;
      const withdrawal = missingCapability(question, dialogue.capabilities)
        ? undefined
        : new AbortController();
      this.#questions.set(id, withdrawal);
      if (withdrawal) void this.#return(id, dialogue.ask(key, question, withdrawal.signal));
    }
  }

  [Symbol.dispose](): void {
    this.#unsubscribe();
    for (const withdrawal of this.#questions.values()) withdrawal?.abort();
  }

  /** With no answer, the question stays for whoever collects next. */
  async #return(id: string, asking: Promise<Answer | undefined>): Promise<void> {
    const answer = await asking;
    if (answer) {
      await this.#services.relay.send(answerTopic(id), answer).catch((error: unknown) => {
        this.#services.log.warn({ err: error }, 'An answer could not be passed on');
      });
    }
    this.#questions.set(id, undefined);
    this.#onAsked(answer !== undefined);
  }

  #pass(method: string, params: JsonObject): void {
    const { dialogue } = this.#call.request.channel;
    if (method === NOTICE.progress) this.#progress(params);
    else if (method !== NOTICE.log || isHeardAt(dialogue?.logLevel, params.level))
      dialogue?.notify(method, params);
  }

  #progress(update: JsonObject): void {
    const reported = Number(JSON.stringify(update.progress)) || 0;
    const last = this.#lastProgress?.progress;
    const rises = last === undefined || reported > last;
    this.#lastProgress = { ...update, progress: rises ? reported : last + BEAT_STEP };
    this.#call.request.channel.progress?.(rises ? update : this.#lastProgress);
  }
}
