import { randomUUID } from 'node:crypto';
import { askNobody } from '../../core/calls/call.ts';
import { digestOf } from '../../core/json/canonical.ts';
import { type Json, type JsonObject, objectOrEmpty, textOrNothing } from '../../core/json/value.ts';
import { logLevelOf } from '../../core/protocol/log-levels.ts';
import { type Answer, META, RPC_CODE, rpcError } from '../../core/protocol/messages.ts';
import { carriedCapabilities } from '../../core/protocol/questions.ts';
import type { Services } from '../../core/services.ts';
import { isSameToken } from '../../core/vault/tokens.ts';
import type { HttpChannel } from './channel.ts';
import { forward, takeForwarded } from './forward.ts';
import type { RpcRequest } from './message.ts';
import type { Outlet } from './responder.ts';
import { Rounds } from './rounds.ts';
import type { Visit } from './visit.ts';

const PARKED_MS = 15 * 60_000;
const MAX_PARKED_FOR_AGENT = 1_000;
const MAY_NEED_INPUT = new Set(['tools/call', 'prompts/get', 'resources/read']);

const NOT_PARKED = rpcError(
  RPC_CODE.invalidParams,
  'Invalid params: this requestState is for another call, was used already, or has expired',
);

/** Which call a request is, whichever round of it. */
interface Identity extends JsonObject {
  agentUid: string;
  digest: string;
}

interface Continuation extends Identity {
  ticket: string;
  responses: JsonObject;
  progressToken: Json | undefined;
}

/**
 * A call that needs input from a modern client is parked where it runs, and the client gets a
 * ticket as its `requestState`. The ticket works once, for that call, through any replica.
 */
export class ModernCalls {
  readonly #services: Services;
  /** By agent, then by ticket, oldest first. */
  readonly #parked = new Map<string, Map<string, { rounds: Rounds; expiry: NodeJS.Timeout }>>();

  constructor(services: Services) {
    this.#services = services;
    takeForwarded(services, (continuation, outlet) =>
      this.#resume(continuation as Continuation, outlet),
    );
  }

  run(
    visit: Visit,
    request: RpcRequest,
    channel: HttpChannel,
    start: () => Promise<Answer>,
  ): Promise<Answer> {
    const { method, params } = request;
    const meta = objectOrEmpty(params._meta);
    const capabilities = carriedCapabilities(meta[META.clientCapabilities]);
    const logLevel = logLevelOf(meta[META.logLevel]);
    if (!capabilities && !logLevel) return start();

    if (!MAY_NEED_INPUT.has(method)) {
      // Its capabilities still choose the session with a legacy server.
      const notify = (notice: string, about: JsonObject) => channel.notify(notice, about);
      channel.dialogue = { capabilities, logLevel, notify, ask: askNobody };
      return start();
    }
    const offered = objectOrEmpty(params.inputResponses);
    const rounds = new Rounds(channel, { capabilities, logLevel }, offered);
    channel.dialogue = rounds;
    void start().then((answer) => rounds.finish(answer));
    return this.#play(rounds, () => identityOf(visit, request));
  }

  async continue(visit: Visit, request: RpcRequest): Promise<Answer> {
    const { requestState, inputResponses, _meta } = request.params;
    const state = textOrNothing(requestState) ?? '';
    const [process = '', ticket = ''] = state.split('.', 2);
    const identity = identityOf(visit, request);
    if (!isSameToken(state, this.#stateOf(process, ticket, identity))) return NOT_PARKED;

    const continuation: Continuation = {
      ...identity,
      ticket,
      responses: objectOrEmpty(inputResponses),
      progressToken: objectOrEmpty(_meta).progressToken,
    };
    return process === this.#services.presence.processId
      ? this.#resume(continuation, visit.responder)
      : forward(this.#services, process, continuation, visit.responder);
  }

  async #resume(continuation: Continuation, outlet: Outlet): Promise<Answer> {
    const { agentUid, digest, ticket, responses, progressToken } = continuation;
    const rounds = this.#unpark(agentUid, ticket);
    if (!rounds) return NOT_PARKED;
    rounds.channel.attach(outlet, progressToken);
    return this.#play(rounds, () => ({ agentUid, digest }), responses);
  }

  /** `identify` hashes the arguments, which a call that asks nothing is spared. */
  async #play(rounds: Rounds, identify: () => Identity, responses?: JsonObject): Promise<Answer> {
    const turn = await rounds.next(responses);
    if ('answer' in turn) return turn.answer;
    const identity = identify();
    const ticket = this.#park(identity.agentUid, rounds);
    const requestState = this.#stateOf(this.#services.presence.processId, ticket, identity);
    return {
      result: { resultType: 'input_required', inputRequests: turn.questions, requestState },
    };
  }

  #park(agentUid: string, rounds: Rounds): string {
    const ticket = randomUUID();
    const abandon = (old: string) => this.#unpark(agentUid, old)?.channel.cancel();
    const parked = this.#parked.get(agentUid) ?? new Map();
    parked.set(ticket, { rounds, expiry: setTimeout(abandon, PARKED_MS, ticket).unref() });
    this.#parked.set(agentUid, parked);
    if (parked.size > MAX_PARKED_FOR_AGENT) abandon(parked.keys().next().value as string);
    return ticket;
  }

  #unpark(agentUid: string, ticket: string): Rounds | undefined {
    const parked = this.#parked.get(agentUid);
    const found = parked?.get(ticket);
    clearTimeout(found?.expiry);
    if (parked?.delete(ticket) && parked.size === 0) this.#parked.delete(agentUid);
    return found?.rounds;
  }

  #stateOf(process: string, ticket: string, { agentUid, digest }: Identity): string {
    const place = `${process}.${ticket}`;
    return `${place}.${this.#services.vault.sign('continuation', `${place} ${agentUid} ${digest}`)}`;
  }
}

function identityOf({ agent, bridge }: Visit, { method, params }: RpcRequest): Identity {
  const { name, uri, arguments: args = {} } = params;
  return { agentUid: agent.uid, digest: digestOf({ bridge, method, name, uri, args }) };
}
