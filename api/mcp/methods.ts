import { gatewayUnavailable } from '../../core/calls/ending.ts';
import { runCall } from '../../core/calls/pipeline.ts';
import { toolListJson } from '../../core/calls/tool-list.ts';
import type { JsonObject } from '../../core/json/value.ts';
import { andThen } from '../../core/eventually.ts';
import { type JsonText, writeInSlices } from '../../core/json/write-in-slices.ts';
import {
  type Answer,
  LATEST_LEGACY_VERSION,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  NOTICE,
  RPC_CODE,
  rpcError,
  SLUICE_INFO,
} from '../../core/protocol/messages.ts';
import { carriedCapabilities } from '../../core/protocol/questions.ts';
import type { Services } from '../../core/services.ts';
import { HttpChannel } from './channel.ts';
import { introduction } from './introduction.ts';
import { LegacyCalls } from './legacy-calls.ts';
import type { Inbound, RpcRequest } from './message.ts';
import { ModernCalls } from './modern-calls.ts';
import { Subscriptions } from './subscriptions.ts';
import { answerJson, answerMessage, statusOf, withoutEnvelope } from './translate.ts';
import type { Visit } from './visit.ts';

const BRIDGED_METHODS = new Set([
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/read',
  'resources/templates/list',
  'completion/complete',
]);

export interface Reply {
  status: number;
  json: JsonText;
}

/** The MCP methods that the doors serve. */
export class Methods {
  readonly #services: Services;
  readonly #legacy: LegacyCalls;
  readonly #modern: ModernCalls;
  readonly #subscriptions: Subscriptions;

  constructor(services: Services) {
    this.#services = services;
    this.#legacy = new LegacyCalls(services);
    this.#modern = new ModernCalls(services);
    this.#subscriptions = new Subscriptions(services);
  }

  async answer(visit: Visit, request: RpcRequest): Promise<Reply> {
    const { method, era } = request;
    if (method === 'tools/list') return { status: 200, json: this.#listTools(visit, request) };

    const isCall =
      method === 'tools/call' || (visit.bridge !== undefined && BRIDGED_METHODS.has(method));
    const answer = await (isCall
      ? this.#call(visit, request)
      : era === 'modern'
        ? this.#serveModern(visit, request)
        : this.#serveLegacy(visit, request));
    if (answer) {
      const status = statusOf(request, answer);
      return andThen(writeInSlices(answerMessage(request, answer)), (json) => ({ status, json }));
    }
    return {
      status: era === 'modern' ? 404 : 200,
      json: answerJson(request, rpcError(RPC_CODE.methodNotFound, 'Method not found')),
    };
  }

  /** For the messages that get no answer. */
  async take(visit: Visit, message: Inbound): Promise<undefined> {
    if (message.kind === 'response')
      await this.#legacy.passAnswer(visit, message.id, message.answer);
    else if (message.kind === 'notification' && message.method === NOTICE.cancelled)
      await this.#legacy.cancel(visit, message.params.requestId);
  }

  /** A legacy client's GET. Resolves when the stream has ended. */
  stream(visit: Visit): Promise<void> {
    return this.#subscriptions.streams.serve(visit);
  }

  #serveModern(visit: Visit, request: RpcRequest): Promise<Answer> | Answer | undefined {
    if (request.method === 'subscriptions/listen')
      return this.#subscriptions.listen(visit, request);
    if (request.method !== 'server/discover') return undefined;
    return {
      result: {
        supportedVersions: [MODERN_VERSION, ...LEGACY_VERSIONS],
        ...this.#introduce(visit),
        _meta: { [META.serverInfo]: SLUICE_INFO },
      },
    };
  }

  #serveLegacy(visit: Visit, { method, params }: RpcRequest): Promise<Answer> | Answer | undefined {
    if (method === 'initialize') return this.#initialize(visit, params);
    if (method === 'ping') return { result: {} };
    if (method === 'logging/setLevel') return this.#subscriptions.setLevel(visit, params);
    if (visit.bridge === undefined) return undefined;
    if (method === 'resources/subscribe') return this.#subscriptions.subscribe(visit, params);
    if (method === 'resources/unsubscribe') return this.#subscriptions.unsubscribe(visit, params);
    return undefined;
  }

  #initialize(visit: Visit, params: JsonObject): Answer {
    visit.responder.headers['mcp-session-id'] = this.#services.agentSessions.begin(
      visit,
      carriedCapabilities(params.capabilities),
    );
    const protocolVersion =
      LEGACY_VERSIONS.find((version) => version === params.protocolVersion) ??
      LATEST_LEGACY_VERSION;
    return { result: { protocolVersion, ...this.#introduce(visit), serverInfo: SLUICE_INFO } };
  }

  #introduce({ agent, bridge }: Visit): JsonObject {
    return introduction(this.#services.organization.snapshot, agent, bridge);
  }

  #listTools({ agent, bridge }: Visit, request: RpcRequest): string {
    const { organization } = this.#services;
    if (!organization.isCurrent)
      return answerJson(request, gatewayUnavailable('The snapshot is stale.').answer);
    // The list is text already, so it is spliced in and not parsed to be written again.
    const [before, after] = answerJson(request, { result: { tools: null } }).split('"tools":null');
    return `${before}"tools":${toolListJson(organization.snapshot, agent, request.era, bridge)}${after}`;
  }

  #call(visit: Visit, request: RpcRequest): Promise<Answer> {
    const { method, era, params } = request;
    const isModern = era === 'modern';
    if (isModern && params.requestState !== undefined) return this.#modern.continue(visit, request);

    const channel = new HttpChannel(visit.responder, request);
    const start = async () => {
      const { answer } = await runCall(this.#services, {
        agent: visit.agent,
        bridge: visit.bridge,
        method,
        params: withoutEnvelope(params),
        channel,
        headers: isModern ? visit.request.headers : undefined,
      });
      return answer;
    };
    return (isModern ? this.#modern : this.#legacy).run(visit, request, channel, start);
  }
}
