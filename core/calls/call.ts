import type { Agent } from '../access/model.ts';
import type { Approval } from '../approvals/model.ts';
import type { Credential } from '../connectors/credentials.ts';
import type { Connector } from '../connectors/model.ts';
import type { Json, JsonObject } from '../json/value.ts';
import type { LogLevel } from '../protocol/log-levels.ts';
import type { Answer } from '../protocol/messages.ts';
import type { Question } from '../protocol/questions.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import type { Charge } from '../spend/model.ts';
import { newId } from '../storage/ids.ts';
import type { MatchedTool } from '../tools/model.ts';
import type { Ending } from './ending.ts';

/** From a call's first question, the time within which all its questions must be answered. */
export const CONVERSATION_MS = 60 * 60_000;

/** What a client can be asked, and wants to be told. */
export interface ClientTraits {
  capabilities?: JsonObject;
  logLevel?: LogLevel;
}

export interface Dialogue extends ClientTraits {
  notify(method: string, params: JsonObject): void;
  /** Never rejects. It resolves to nothing if no answer can come, or once `givenUp` aborts. */
  ask(
    this: void,
    key: string,
    question: Question,
    givenUp: AbortSignal,
  ): Promise<Answer | undefined>;
}

export const askNobody: Dialogue['ask'] = () => Promise.resolve(undefined);

/** The way back to whoever is calling, while the call runs. */
export interface Channel {
  /** Aborts when the caller withdraws the call. */
  readonly cancelled: AbortSignal;
  /** Aborts when nobody is listening any more, withdrawn or not. */
  readonly deserted: AbortSignal;
  /** Present if the caller asked for progress. */
  readonly progress?: (progress: JsonObject) => void;
  /** Present if the caller takes logs or questions. */
  readonly dialogue?: Dialogue;
  /** Shows a caller that did not ask for progress that the call is alive. */
  keepAlive(): void;
}

/** For a call that goes on whether or not anybody listens. It asks for progress, which keeps it alive. */
export function unattendedChannel(): Channel {
  const never = new AbortController().signal;
  return { cancelled: never, deserted: never, progress() {}, keepAlive() {} };
}

export interface CallRequest {
  agent: Pick<Agent, 'id' | 'uid' | 'team' | 'owner'>;
  /** Set on the bridge, where tools go by their own names. */
  bridge?: string;
  method: string;
  /** Without the protocol's envelope. */
  params: JsonObject;
  channel: Channel;
  /** A modern request's headers, whose `Mcp-Param-*` must repeat its arguments. */
  headers?: Record<string, string | string[] | undefined>;
  /** Set when this is the dispatch of an approved call. */
  approval?: Approval;
}

/** What a call is addressed to. Prompts, resources and completions have no tool. */
export interface Target {
  connector: Connector;
  tool?: MatchedTool;
}

/** One step of the pipeline. To return an ending is to skip the steps that remain. */
export type Step = (
  call: Call,
  services: Services,
) => Ending | undefined | Promise<Ending | undefined>;

/** One call on its way through the pipeline. Each step fills in what later ones read. */
export class Call {
  readonly request: CallRequest;
  readonly record: CallRecord;
  /** What will be sent. */
  params: JsonObject;
  /** Whether the record is stored yet, and whether an approval has taken charge of it. */
  recordState: 'unwritten' | 'written' | 'with approval' = 'unwritten';
  /** What came back, as the steps after dispatch have left it. */
  response: Ending | undefined;
  /** What has been reserved for it. */
  charge: Charge | undefined;
  /** Set if it was dispatched while capture was on. */
  capturedArguments: Json | undefined;

  readonly #startedAt = performance.now();
  #agent: Agent | undefined;
  #target: Target | undefined;
  #credential: Credential | undefined;

  constructor(request: CallRequest) {
    const { agent, approval, bridge, method } = request;
    this.request = request;
    this.params = request.params;
    this.record = approval
      ? { ...approval.record }
      : {
          _id: newId(),
          at: new Date(),
          door: bridge === undefined ? 'mcp' : 'bridge',
          method,
          agent: agent.id,
          team: agent.team,
          owner: agent.owner,
          resource: '',
          outcome: 'pending',
        };
    if (approval) this.recordState = 'with approval';
  }

  get agent(): Agent {
    return this.#agent ?? tooEarly('agent');
  }
  set agent(agent: Agent) {
    this.#agent = agent;
  }

  get target(): Target {
    return this.#target ?? tooEarly('target');
  }
  set target(target: Target) {
    this.#target = target;
  }

  get credential(): Credential {
    return this.#credential ?? tooEarly('credential');
  }
  set credential(credential: Credential) {
    this.#credential = credential;
  }

  get arguments(): Json {
    return this.params.arguments ?? {};
  }

  /** Whether running it twice, or without a trace, could do harm. */
  get hasEffect(): boolean {
    return (
      this.request.approval !== undefined ||
      this.#target?.tool?.declaration.classification === 'action'
    );
  }

  recordOf(ending: Ending): CallRecord {
    const durationMs = Math.round((performance.now() - this.#startedAt) * 10) / 10;
    return { ...endedRecord(this.record, ending), durationMs };
  }
}

export function endedRecord(
  record: CallRecord,
  { outcome, errorCode, reason }: Ending,
): CallRecord {
  return { ...record, outcome, errorCode, reason, intent: undefined };
}

function tooEarly(what: string): never {
  throw new Error(`A step read the call's ${what} before the step that sets it`);
}
