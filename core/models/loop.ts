// The one loop behind both APIs: a round, the tool calls that it asks for, and the next round.
import { toolResource } from '../access/resources.ts';
import { isObject, type Json, type JsonObject } from '../json/value.ts';
import { type Attached, attachedTools, offeredTools } from './attached.ts';
import type { ModelCall, Relay } from './dialects/dialect.ts';
import { ModelError } from './error.ts';
import { type Answer, Round, type Visit } from './round.ts';
import { addUsage, type Run } from './run.ts';
import type { Lease } from './runs.ts';
import { collect, dispatch, parseArguments } from './tool-calls.ts';

const MAX_CALLS_IN_A_ROUND = 128;
const NOTHING: Attached = { tools: [], automatic: new Map(), unavailable: [] };

export class Loop {
  readonly #visit: Visit;
  readonly #run: Run;
  readonly #relay: Relay | undefined;
  readonly #lease: Lease | undefined;

  constructor(visit: Visit, run: Run, relay?: Relay, lease?: Lease) {
    this.#visit = visit;
    this.#run = run;
    this.#relay = relay;
    this.#lease = lease;
  }

  /** Goes on until the run has ended, or one of its calls waits for a person. */
  async advance(): Promise<void> {
    const { id, progress } = this.#run;
    await Promise.all(progress.open.map((call) => collect(this.#visit, id, call)));
    while (progress.open.every(({ result }) => result !== undefined)) {
      if (progress.open.length > 0) await this.#joinResults();
      if (progress.end) return;
      await this.#playRound();
    }
  }

  async #joinResults(): Promise<void> {
    const { progress } = this.#run;
    for (const { result = '', ...call } of progress.open.splice(0)) {
      progress.turn.push(this.#visit.dialect.result(call.id, result));
      progress.calls.push(call);
    }
    await this.#lease?.save();
  }

  async #playRound(): Promise<void> {
    const { dialect, signal } = this.#visit;
    const { start, progress } = this.#run;
    if (signal.aborted) throw ModelError.cancelled();
    const offered = this.#attached();
    progress.unavailable = offered.unavailable;
    const request = this.#requestWith(offered);
    const answer = await new Round(this.#visit, this.#run, this.#relay).play(request);
    progress.rounds++;
    progress.usage = addUsage(progress.usage, answer.reply.usage);

    if (!answer.wasRelayed) {
      const visible = holdsCalls(this.#run) ? dialect.withCalls(answer.reply, []) : answer.reply;
      this.#relay?.show(visible, 'all');
    }
    // The flag may have been withdrawn while the model was writing.
    const automatic = answer.calls.length > 0 ? this.#attached().automatic : NOTHING.automatic;
    const isOurs = ({ name = '' }: ModelCall) => offered.automatic.has(name) && automatic.has(name);
    const ours = answer.calls.filter(isOurs);
    const theirs = answer.calls.filter((call) => !isOurs(call));

    if (ours.length === 0 || answer.ending !== 'whole')
      return this.#end('completed', answer, theirs);
    // With no round left to read their results, the calls are not made.
    if (theirs.length === 0 && progress.rounds >= (start.governed?.maxRounds ?? 1))
      return this.#end('max_rounds', answer, ours);
    if (ours.length > MAX_CALLS_IN_A_ROUND)
      throw ModelError.badReply(`The model asked for over ${MAX_CALLS_IN_A_ROUND} calls at once.`);
    if (signal.aborted) throw ModelError.cancelled();
    await this.#makeCalls(answer, ours, theirs, automatic);
  }

  async #makeCalls(
    { reply }: Answer,
    ours: ModelCall[],
    theirs: ModelCall[],
    automatic: Attached['automatic'],
  ): Promise<void> {
    const { id, progress } = this.#run;
    const args = ours.map((call) => parseArguments(call.arguments));
    // Many providers refuse a conversation that holds arguments which are not JSON.
    const readable = ours.map((call, at) =>
      args[at] && call.arguments.trim() ? call : { ...call, arguments: '{}' },
    );
    this.#addToTurn(reply, [...readable, ...theirs]);
    if (theirs.length > 0) progress.end = { status: 'completed', reply, forCaller: theirs };
    progress.open = ours.map(({ id: callId, name = '' }) => ({
      id: callId,
      name,
      resource: toolResource(automatic.get(name)?.id ?? ''),
      round: progress.rounds,
    }));
    // Once this is stored, no other request dispatches these calls, whatever happens to this one.
    await this.#lease?.save();
    await Promise.all(progress.open.map((call, at) => dispatch(this.#visit, id, call, args[at])));
  }

  #end(status: 'completed' | 'max_rounds', { reply }: Answer, forCaller: ModelCall[]): void {
    this.#addToTurn(reply, forCaller);
    this.#run.progress.end = { status, reply, forCaller };
  }

  #addToTurn(reply: JsonObject, calls: ModelCall[]): void {
    const { dialect } = this.#visit;
    const inOrder = calls.toSorted((a, b) => a.position - b.position);
    this.#run.progress.turn.push(...(dialect.read(dialect.withCalls(reply, inOrder))?.items ?? []));
  }

  #attached(): Attached {
    const { governed } = this.#run.start;
    const { snapshot } = this.#visit.services.organization;
    const agent = snapshot.agents.get(this.#visit.agent.id);
    return governed && agent ? attachedTools(snapshot, agent, governed) : NOTHING;
  }

  #requestWith({ tools }: Attached): JsonObject {
    const { dialect } = this.#visit;
    const { start, progress } = this.#run;
    const request = { ...start.request };
    if (tools.length > 0) request.tools = offeredTools(dialect, request, tools);
    if (progress.turn.length > 0) {
      request[dialect.historyField] = [...dialect.historyOf(request), ...progress.turn];
      request.tool_choice = request.tools ? unforced(request.tool_choice) : undefined;
    }
    return request;
  }
}

/** Whether function calls reach the caller only when their round is settled. */
export function holdsCalls({ start }: Run): boolean {
  return (start.governed?.autoExecute.length ?? 0) > 0;
}

/** A forced call has been made by now, and forcing it again would never let the model answer. */
function unforced(choice: Json | undefined): Json | undefined {
  if (!isObject(choice)) return choice === 'required' ? 'auto' : choice;
  if (choice.type !== 'allowed_tools') return 'auto';
  return isObject(choice.allowed_tools)
    ? { ...choice, allowed_tools: { ...choice.allowed_tools, mode: 'auto' } }
    : { ...choice, mode: 'auto' };
}
