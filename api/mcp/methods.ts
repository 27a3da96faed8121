import { randomUUID } from 'node:crypto';
import type { Agent } from '../../core/access/model.ts';
import { gatewayUnavailable } from '../../core/calls/ending.ts';
import { runCall } from '../../core/calls/pipeline.ts';
import { toolListJson } from '../../core/calls/tool-list.ts';
import type { Json, JsonObject } from '../../core/json/value.ts';
import {
  type Answer,
  LATEST_LEGACY_VERSION,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  RPC_CODE,
  rpcError,
  SLUICE_INFO,
} from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import { HttpChannel } from './channel.ts';
import { introduction } from './introduction.ts';
import type { RpcRequest } from './message.ts';
import type { Responder } from './responder.ts';
import { answerJson, withoutEnvelope } from './translate.ts';

const BRIDGED_METHODS = new Set([
  'prompts/list',
  'prompts/get',
  'resources/list',
  'resources/read',
  'resources/templates/list',
  'completion/complete',
]);

/** Who is at which door. */
export interface Visit {
  agent: Agent;
  bridge: string | undefined;
  /** Tells two clients of one agent apart, since both count their requests from zero. */
  sessionId: string | undefined;
  responder: Responder;
}

export interface Reply {
  status: number;
  json: string;
}

/** The MCP methods that the doors serve. */
export class Methods {
  readonly #services: Services;
  readonly #cancellable = new Map<string, HttpChannel>();

  constructor(services: Services) {
    this.#services = services;
  }

  async answer(visit: Visit, request: RpcRequest): Promise<Reply> {
    const { method, era } = request;
    const isCall =
      method === 'tools/call' || (visit.bridge !== undefined && BRIDGED_METHODS.has(method));
    if (method === 'tools/list') return { status: 200, json: this.#listTools(visit, request) };

    const answer = isCall ? await this.#call(visit, request) : this.#converse(visit, request);
    if (answer) return { status: 200, json: answerJson(request, answer) };
    return {
      status: era === 'modern' ? 404 : 200,
      json: answerJson(request, rpcError(RPC_CODE.methodNotFound, 'Method not found')),
    };
  }

  notice(visit: Visit, method: string, params: JsonObject): void {
    if (method === 'notifications/cancelled')
      this.#cancellable.get(callKey(visit, params.requestId))?.cancel();
  }

  #converse(
    { agent, bridge, responder }: Visit,
    { method, era, params }: RpcRequest,
  ): Answer | undefined {
    const about = () => introduction(this.#services.organization.snapshot, agent, bridge);
    if (era === 'modern') {
      if (method !== 'server/discover') return undefined;
      return {
        result: {
          supportedVersions: [MODERN_VERSION, ...LEGACY_VERSIONS],
          ...about(),
          _meta: { [META.serverInfo]: SLUICE_INFO },
        },
      };
    }
    if (method === 'ping') return { result: {} };
    if (method !== 'initialize') return undefined;
    responder.headers['mcp-session-id'] = randomUUID();
    const protocolVersion =
      LEGACY_VERSIONS.find((version) => version === params.protocolVersion) ??
      LATEST_LEGACY_VERSION;
    return { result: { protocolVersion, ...about(), serverInfo: SLUICE_INFO } };
  }

  #listTools({ agent, bridge }: Visit, request: RpcRequest): string {
    const { organization } = this.#services;
    if (!organization.isCurrent)
      return answerJson(request, gatewayUnavailable('The snapshot is stale.').answer);
    // The list is text already, so it is spliced in and not parsed to be written again.
    const [before, after] = answerJson(request, { result: { tools: null } }).split('"tools":null');
    return `${before}"tools":${toolListJson(organization.snapshot, agent, request.era, bridge)}${after}`;
  }

  async #call(visit: Visit, request: RpcRequest): Promise<Answer> {
    const { method, era, params } = request;
    const channel = new HttpChannel(visit.responder, request);
    const key =
      era === 'legacy' && visit.sessionId !== undefined ? callKey(visit, request.id) : undefined;
    if (key) this.#cancellable.set(key, channel);
    const { answer } = await runCall(this.#services, {
      agent: visit.agent,
      bridge: visit.bridge,
      method,
      params: withoutEnvelope(params),
      channel,
    });
    if (key) this.#cancellable.delete(key);
    return answer;
  }
}

function callKey({ agent, sessionId }: Visit, requestId: Json | undefined): string {
  return `${agent.uid} ${sessionId} ${JSON.stringify(requestId)}`;
}
