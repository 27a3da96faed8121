// A request's way through the model door: find or begin its run, advance it, keep it, answer.
import type { JsonObject } from '../json/value.ts';
import { newId } from '../storage/ids.ts';
import type { Label, Relay } from './dialects/dialect.ts';
import { ModelError, NO_RETRY } from './error.ts';
import { handedBack, withWholeHistory } from './history.ts';
import { holdsCalls, Loop } from './loop.ts';
import { readRequest } from './request.ts';
import { asModelError, type Visit } from './round.ts';
import { hasEnded, noProgress, type Progress, type Run, type ToolCall } from './run.ts';
import type { Lease } from './runs.ts';

/** A run, ready to be advanced for one request. */
export class ModelRun {
  readonly #visit: Visit;
  readonly #run: Run;
  readonly #label: Label;
  readonly #relay: Relay | undefined;
  readonly #lease: Lease | undefined;
  readonly #isStored: boolean;

  static async open(visit: Visit): Promise<ModelRun> {
    const { services, agent, dialect, signal } = visit;
    const asked = readRequest(dialect, visit.body);
    if (asked.resume === undefined) {
      const request = await withWholeHistory(services.runs, agent, dialect, asked.request);
      const start = { path: dialect.path, model: asked.model, request, governed: asked.governed };
      return new ModelRun(visit, { id: newId(), start, progress: noProgress() });
    }
    const param = 'governed_tools.resume';
    const taken = await services.runs.take(agent, asked.resume, signal);
    if (!taken) throw ModelError.noSuchRun(param);
    const { path } = taken.run.start;
    if (path === dialect.path) return new ModelRun(visit, taken.run, taken);
    await taken.lease?.release();
    throw ModelError.invalid(param, `This run began at /v1/${path}; resume it there.`);
  }

  private constructor(visit: Visit, run: Run, stored?: { lease?: Lease }) {
    this.#visit = visit;
    this.#run = run;
    this.#label = { runId: run.id, model: run.start.model, request: visit.body };
    this.#relay = visit.outlet && visit.dialect.relay(visit.outlet, this.#label, holdsCalls(run));
    this.#lease = stored?.lease;
    this.#isStored = stored !== undefined;
  }

  /** Set if the request has governed tools. */
  get id(): string | undefined {
    return this.#run.start.governed && this.#run.id;
  }

  /** @returns the reply, which a stream has by then been sent to its end */
  async answer(): Promise<JsonObject> {
    const { progress } = this.#run;
    const wasShown = progress.end === undefined;
    try {
      await new Loop(this.#visit, this.#run, this.#relay, this.#lease).advance();
    } catch (error) {
      const isKept = await this.#keep().catch(() => false);
      throw this.#interruption(error, isKept);
    }
    await this.#keep().catch((error: unknown) => {
      throw this.#interruption(error, false);
    });

    const reply = this.#reply();
    if (!hasEnded(progress) || !wasShown) this.#relay?.show(reply, 'all');
    else if (holdsCalls(this.#run)) this.#relay?.show(reply, 'calls');
    this.#relay?.finish(reply);
    return reply;
  }

  /** For a stream that has begun, and so has no status left to tell it by. */
  failStream({ body }: ModelError): void {
    this.#relay?.fail(body);
  }

  /** Stores the run if a later request can need it. @returns whether it is stored */
  async #keep(): Promise<boolean> {
    const { services, agent, dialect } = this.#visit;
    const { start, progress } = this.#run;
    if (this.#isStored) await this.#lease?.release();
    else {
      const isContinuable = dialect.path === 'responses' && start.request.store !== false;
      const isNeeded = hasEnded(progress)
        ? isContinuable || (hasCalled(progress) && progress.end?.forCaller.length !== 0)
        : hasCalled(progress);
      if (!isNeeded) return false;
      await services.runs.add(agent, this.#run);
    }
    return true;
  }

  /** A client that sent the request again by itself would have the model call its tools again. */
  #interruption(cause: unknown, isKept: boolean): ModelError {
    const error = asModelError(this.#visit.services, cause);
    if (!this.#isStored && hasCalled(this.#run.progress)) Object.assign(error.headers, NO_RETRY);
    if (isKept) error.body.run_id = this.#run.id;
    return error;
  }

  #reply(): JsonObject {
    const { dialect } = this.#visit;
    const { id, start, progress } = this.#run;
    const end = hasEnded(progress) ? progress.end : undefined;
    const reply = !end
      ? dialect.saying(pendingNotice(id, progress), this.#label)
      : holdsCalls(this.#run)
        ? dialect.withCalls(end.reply, handedBack(this.#run))
        : end.reply;
    const report = start.governed && {
      status: end?.status ?? 'approval_pending',
      run_id: id,
      calls: [...progress.calls, ...progress.open].map(callReport),
      unavailable: progress.unavailable.length > 0 ? progress.unavailable : undefined,
    };
    const usage = progress.usage ?? reply.usage;
    return { ...dialect.labelled(reply, this.#label), usage, governed_tools: report };
  }
}

function hasCalled({ calls, open }: Progress): boolean {
  return calls.length + open.length > 0;
}

function callReport(call: ToolCall): JsonObject {
  const { id, name, resource, round, outcome, errorCode = null, approvalId = null } = call;
  return { id, name, resource, round, outcome, error_code: errorCode, approval_id: approvalId };
}

function pendingNotice(runId: string, { open }: Progress): string {
  const names = new Set(open.flatMap(({ name, result }) => (result === undefined ? name : [])));
  const waiting = new Intl.ListFormat('en').format(names);
  return `Waiting for a person's approval of ${waiting}. To go on, send governed_tools: {"resume": "${runId}"}.`;
}
