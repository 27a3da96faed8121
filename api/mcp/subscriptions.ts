import { askNobody, unattendedChannel } from '../../core/calls/call.ts';
import { runCall } from '../../core/calls/pipeline.ts';
import { isObject, type JsonObject, objectOrEmpty, textOrNothing } from '../../core/json/value.ts';
import { LOG_LEVELS, logLevelOf } from '../../core/protocol/log-levels.ts';
import { type Answer, META, RPC_CODE, rpcError } from '../../core/protocol/messages.ts';
import { carriedCapabilities } from '../../core/protocol/questions.ts';
import type { Wish } from '../../core/relay/agent-sessions.ts';
import type { Services } from '../../core/services.ts';
import { introduction } from './introduction.ts';
import type { RpcRequest } from './message.ts';
import { Streams } from './streams.ts';
import type { Visit } from './visit.ts';

const MAX_URIS = 1_000;
const MAX_URI_LENGTH = 8_192;
const BAD_URIS = invalid(
  `a client subscribes to at most ${MAX_URIS} URIs, each of at most ${MAX_URI_LENGTH} characters`,
);

/** The methods by which a client says what it wants to hear. */
export class Subscriptions {
  readonly streams: Streams;
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
    this.streams = new Streams(services);
  }

  /** Answers when the stream ends. */
  async listen(visit: Visit, { id, params }: RpcRequest): Promise<Answer> {
    const filter = params.notifications;
    if (!isObject(filter)) return invalid('notifications must be an object');
    if (!visit.responder.mayStream) return invalid('send Accept: text/event-stream');
    const { resourceSubscriptions: uris = [] } = filter;
    if (!Array.isArray(uris) || uris.length > MAX_URIS || !uris.every(isUri)) return BAD_URIS;

    const { snapshot } = this.#services.organization;
    const offered = objectOrEmpty(introduction(snapshot, visit.agent, visit.bridge).capabilities);
    const honour = (key: string, capability: string) =>
      (filter[key] === true && !!offered[capability]) || undefined;
    const capabilities = carriedCapabilities(objectOrEmpty(params._meta)[META.clientCapabilities]);
    const accepted: string[] = [];
    for (const uri of new Set(offered.resources ? uris : []))
      if ((await this.#clear(visit, uri, capabilities)).result) accepted.push(uri);

    const interests = {
      toolsListChanged: honour('toolsListChanged', 'tools'),
      promptsListChanged: honour('promptsListChanged', 'prompts'),
      resourcesListChanged: honour('resourcesListChanged', 'resources'),
      resourceSubscriptions: accepted.length > 0 ? accepted : undefined,
    };
    await this.streams.serve({ ...visit, session: undefined }, { id, interests, capabilities });
    return { result: { _meta: { [META.subscriptionId]: id } } };
  }

  async subscribe(visit: Visit, { uri }: JsonObject): Promise<Answer> {
    const { session } = visit;
    const held = session ? this.#services.agentSessions.wishesOf(session).uris : [];
    if (!isUri(uri) || (held.length >= MAX_URIS && !held.includes(uri))) return BAD_URIS;
    const answer = await this.#clear(visit, uri, session?.capabilities);
    if (answer.result) await this.#note(visit, { uri, isWanted: true });
    return answer;
  }

  async unsubscribe(visit: Visit, { uri }: JsonObject): Promise<Answer> {
    if (!isUri(uri)) return BAD_URIS;
    await this.#note(visit, { uri, isWanted: false });
    return { result: {} };
  }

  async setLevel(visit: Visit, { level }: JsonObject): Promise<Answer> {
    const logLevel = logLevelOf(level);
    if (!logLevel) return invalid(`level is one of ${LOG_LEVELS.join(', ')}`);
    await this.#note(visit, { logLevel });
    return { result: {} };
  }

  /** To subscribe is a call like any other: granted, limited, ruled and recorded. */
  async #clear({ agent, bridge }: Visit, uri: string, capabilities?: JsonObject): Promise<Answer> {
    // It goes to the session that the stream will listen to, and nobody is there to be asked.
    const dialogue = { capabilities, notify() {}, ask: askNobody };
    const { answer } = await runCall(this.#services, {
      agent,
      bridge,
      method: 'resources/subscribe',
      params: { uri },
      channel: { ...unattendedChannel(), progress: undefined, dialogue },
    });
    return answer;
  }

  async #note({ session }: Visit, wish: Wish): Promise<void> {
    if (!session) return;
    await this.#services.agentSessions.note(session, wish);
    await this.streams.refreshSession(session.id);
  }
}

function isUri(value: JsonObject[string]): value is string {
  return (textOrNothing(value)?.length ?? Infinity) <= MAX_URI_LENGTH;
}

function invalid(why: string): Answer {
  return rpcError(RPC_CODE.invalidParams, `Invalid params: ${why}`);
}
