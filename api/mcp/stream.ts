import { hasWholeConnector } from '../../core/access/grants.ts';
import type { Agent } from '../../core/access/model.ts';
import type { FeedRequest, Feeds, Membership } from '../../core/calls/feeds.ts';
import { type JsonObject, objectOrEmpty } from '../../core/json/value.ts';
import { META, NOTICE, type RequestId } from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import type { Interests } from '../../core/upstream/listen.ts';
import { callerOf } from '../caller.ts';
import type { ListDigests } from './list-digests.ts';
import { noticeJson } from './translate.ts';
import type { Visit } from './visit.ts';

const EVERY_LIST = { toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true };

/** A modern client's `subscriptions/listen`, with the part of its filter that is honoured. */
export interface Subscription {
  id: RequestId;
  interests: Interests;
  capabilities: JsonObject | undefined;
}

export interface StreamContext {
  services: Services;
  digests: ListDigests;
  feeds: Feeds;
}

/** One idle stream: a modern client's subscription, or a legacy client's GET. */
export class Stream {
  readonly visit: Visit;
  readonly #context: StreamContext;
  readonly #subscription: Subscription | undefined;
  readonly #ended = Promise.withResolvers<void>();
  #isOpen = false;
  #hasEnded = false;
  #tools: string | undefined;
  /** The uid of the connector whose prompts and resources the agent has here, if any. */
  #offer: string | undefined;
  #feed: (Membership & { key: string }) | undefined;

  constructor(context: StreamContext, visit: Visit, subscription?: Subscription) {
    this.#context = context;
    this.visit = visit;
    this.#subscription = subscription;
  }

  /** Resolves when the stream has ended, from either side. */
  async serve(): Promise<void> {
    const { responder } = this.visit;
    responder.onHangUp(() => this.end());
    // A server must be listening before the client is told that it will hear of changes.
    await this.refresh();
    this.#isOpen = true;
    if (this.#subscription) {
      this.#tell(NOTICE.acknowledged, { notifications: this.#subscription.interests });
    } else responder.keepAlive();
    await this.refresh();

    await this.#ended.promise;
  }

  end(): void {
    this.#hasEnded = true;
    this.#feed?.leave();
    this.#ended.resolve();
  }

  /** Brings it into line with the snapshot and the session. Resolves once its feed is up. */
  refresh(): Promise<unknown> | void {
    const { services, digests } = this.#context;
    const { bridge, session } = this.visit;
    const agent = this.#caller();
    const isOver =
      this.#hasEnded ||
      services.stopping.aborted ||
      !services.organization.isCurrent ||
      (session && services.agentSessions.wishesOf(session).ended);
    if (!agent || isOver) return this.end();

    const interests = this.#interests();
    const feed = this.#feedRequest(agent, interests);
    const tools = interests.toolsListChanged ? digests.of(agent, bridge) : '';
    if (this.#isOpen && tools !== this.#tools) this.#tell(NOTICE.toolsChanged);
    if (this.#isOpen && feed?.connectorUid !== this.#offer) {
      if (interests.promptsListChanged) this.#tell(NOTICE.promptsChanged);
      if (interests.resourcesListChanged) this.#tell(NOTICE.resourcesChanged);
    }
    this.#tools = tools;
    this.#offer = feed?.connectorUid;
    return this.#follow(feed);
  }

  /** @returns nothing once the key or token that opened the stream no longer would */
  #caller(): Agent | undefined {
    const agent = callerOf(this.visit.request, this.#context.services);
    return agent?.uid === this.visit.agent.uid ? agent : undefined;
  }

  #interests(): Interests {
    const { session } = this.visit;
    if (this.#subscription || !session) return this.#subscription?.interests ?? {};
    const { uris } = this.#context.services.agentSessions.wishesOf(session);
    return { ...EVERY_LIST, resourceSubscriptions: uris };
  }

  #feedRequest(agent: Agent, interests: Interests): FeedRequest | undefined {
    const { agentSessions, organization } = this.#context.services;
    const { bridge, session } = this.visit;
    const connector =
      bridge === undefined ? undefined : organization.snapshot.connectors.get(bridge);
    if (!connector || !hasWholeConnector(organization.snapshot, agent, connector)) return undefined;

    const offers = (capability: string) => connector.discovery?.capabilities.includes(capability);
    const promptsListChanged = offers('prompts') && interests.promptsListChanged;
    const { resourcesListChanged, resourceSubscriptions = [] } = offers('resources')
      ? interests
      : {};
    const isWanted =
      promptsListChanged ||
      resourcesListChanged ||
      resourceSubscriptions.length > 0 ||
      (session && offers('logging'));
    if (!isWanted) return undefined;
    const { id, uid, team, owner } = agent;
    return {
      agent: { id, uid, team, owner },
      bridge: connector.id,
      connectorUid: connector.uid,
      interests: { promptsListChanged, resourcesListChanged, resourceSubscriptions },
      capabilities: session?.capabilities ?? this.#subscription?.capabilities,
      logLevel: session && agentSessions.wishesOf(session).logLevel,
    };
  }

  #follow(request: FeedRequest | undefined): Promise<unknown> | undefined {
    const key = request && JSON.stringify(request);
    const old = this.#feed;
    old?.check();
    if (key === old?.key) return old?.ready;
    // The old feed speaks until the new one is up, so that nothing is lost between them.
    let isCurrent = !old;
    const fresh =
      request &&
      this.#context.feeds.join(
        request,
        (method, params) => isCurrent && this.#caller() && this.#tell(method, params),
      );
    this.#feed = fresh && key ? { ...fresh, key } : undefined;
    return Promise.resolve(fresh?.ready).then(() => {
      isCurrent = true;
      old?.leave();
    });
  }

  #tell(method: string, params?: JsonObject): void {
    if (!this.#isOpen || this.#hasEnded) return;
    const { responder } = this.visit;
    const _meta = this.#subscription && {
      ...objectOrEmpty(params?._meta),
      [META.subscriptionId]: this.#subscription.id,
    };
    const json = noticeJson(method, _meta ? { ...params, _meta } : params);
    if (method === NOTICE.log) responder.notify(json);
    // A reader that would miss a change must find out, and start afresh.
    else if (responder.isBehind) responder.hangUp();
    else responder.send(json);
  }
}
