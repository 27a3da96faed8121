import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { pauseAfter } from '../checks/announcements.ts';
import { type JsonObject, objectOrEmpty, textOrNothing } from '../json/value.ts';
import { isHeardAt, type LogLevel } from '../protocol/log-levels.ts';
import { META, NOTICE } from '../protocol/messages.ts';
import { NoticeQueue } from '../screening/notice-queue.ts';
import type { Services } from '../services.ts';
import { HANDSHAKE_MS, type Interests, listen } from '../upstream/listen.ts';
import type { NoticeListener } from '../upstream/pending.ts';
import { Call, type CallRequest, unattendedChannel } from './call.ts';
import { authenticate } from './steps/authenticate.ts';
import { prepareCredential } from './steps/credential.ts';
import { routeOf } from './steps/dispatch.ts';
import { capabilitiesFor, isStillAllowed, screenNotice } from './steps/input.ts';
import { resolveTarget } from './steps/resolve.ts';

const LONGEST_PAUSE_MS = 30_000;
/** A stream does not wait longer than this for a server that is slow to take its subscription. */
const READY_MS = 500;

/** What one agent wants to hear from one connector's server. */
export interface FeedRequest {
  agent: CallRequest['agent'];
  bridge: string;
  connectorUid: string;
  interests: Interests;
  /** The client's, since a legacy server keeps a session for each set of them. */
  capabilities?: JsonObject;
  /** Set for a legacy client, which also hears what is logged between its calls. */
  logLevel?: LogLevel;
}

export interface Membership {
  ready: Promise<unknown>;
  /** Ends the connection to the server if it was made with what the agent no longer has. */
  check(): void;
  leave(): void;
}

interface Feed {
  listeners: Set<NoticeListener>;
  ready: PromiseWithResolvers<void>;
  ended: AbortController;
  /** Of the connection that is open now. @returns whether it may go on */
  check?: () => boolean;
}

/** Servers' announcements on their way to agents. Streams that want the same share one connection. */
export class Feeds {
  readonly #services: Services;
  readonly #feeds = new Map<string, Feed>();

  constructor(services: Services) {
    this.#services = services;
  }

  join(request: FeedRequest, listener: NoticeListener): Membership {
    const key = JSON.stringify(request);
    const feed = this.#feeds.get(key) ?? this.#open(key, request);
    feed.listeners.add(listener);
    return {
      ready: feed.ready.promise,
      check: () => feed.check?.(),
      leave: () => {
        if (!feed.listeners.delete(listener) || feed.listeners.size > 0) return;
        this.#feeds.delete(key);
        feed.ended.abort();
      },
    };
  }

  #open(key: string, request: FeedRequest): Feed {
    const feed: Feed = {
      listeners: new Set(),
      ready: Promise.withResolvers(),
      ended: new AbortController(),
    };
    this.#feeds.set(key, feed);
    setTimeout(feed.ready.resolve, READY_MS).unref();
    void this.#keepOpen(request, feed);
    return feed;
  }

  async #keepOpen(request: FeedRequest, feed: Feed): Promise<void> {
    const { signal } = feed.ended;
    for (let pauseMs = 0; !signal.aborted;) {
      const startedAt = performance.now();
      await this.#listenOnce(request, feed).catch((error: unknown) => {
        this.#services.log.debug({ err: error, connector: request.bridge }, 'A feed is down');
      });
      feed.ready.resolve();
      pauseMs = Math.min(pauseAfter(pauseMs, performance.now() - startedAt), LONGEST_PAUSE_MS);
      await sleep(pauseMs, undefined, { signal }).catch(() => {});
    }
  }

  async #listenOnce(request: FeedRequest, feed: Feed): Promise<void> {
    const services = this.#services;
    const { agent, bridge, interests, logLevel } = request;
    const channel = unattendedChannel();
    const call = new Call({ agent, bridge, method: 'subscriptions/listen', params: {}, channel });
    const isGranted = () =>
      !authenticate(call, services) &&
      !resolveTarget(call, services) &&
      call.target.connector.uid === request.connectorUid;
    if (!isGranted() || (await prepareCredential(call, services))) return;

    const outdated = new AbortController();
    // Asked again for each notice, which so meets the grants and the rules of its own moment.
    const check = () => {
      if (!isGranted() || !isStillAllowed(call, services) || !keepsSecrets(call, services))
        outdated.abort();
      return !outdated.signal.aborted;
    };
    feed.check = check;
    const session = await services.upstreams.sessionFor(routeOf(call, services), {
      timeoutMs: HANDSHAKE_MS,
      capabilities: capabilitiesFor(call.target.connector, request.capabilities),
      logLevel,
    });
    const notices = new NoticeQueue();
    await listen(session, interests, {
      signal: AbortSignal.any([feed.ended.signal, outdated.signal]),
      onListening: feed.ready.resolve,
      onNotice(method, params) {
        if (!isWanted(request, method, params) || !check()) return;
        notices.add(
          withoutSubscriptionId(params),
          (given) => screenNotice(call, services, method, given),
          (passed) => feed.listeners.forEach((listener) => listener(method, passed)),
        );
      },
    });
  }
}

/** A call's mask knows only the secrets that it began with, and the server may since have seen new ones. */
function keepsSecrets({ credential, target }: Call, { credentials }: Services): boolean {
  const { url, headers } = credential.endpoint;
  try {
    const { endpoint } = credentials.forCall(target.connector, credential.grant);
    return endpoint.url.href === url.href && isDeepStrictEqual(endpoint.headers, headers);
  } catch {
    return false;
  }
}

function isWanted(
  { interests, logLevel }: FeedRequest,
  method: string,
  params: JsonObject,
): boolean {
  if (method === NOTICE.promptsChanged) return !!interests.promptsListChanged;
  if (method === NOTICE.resourcesChanged) return !!interests.resourcesListChanged;
  if (method === NOTICE.log) return isHeardAt(logLevel, params.level);
  if (method === NOTICE.elicitationComplete) return logLevel !== undefined;
  // An update may name a part of the resource that was subscribed to.
  const uri = method === NOTICE.resourceUpdated ? textOrNothing(params.uri) : undefined;
  return !!interests.resourceSubscriptions?.some((wanted) => uri?.startsWith(wanted));
}

function withoutSubscriptionId({ _meta, ...params }: JsonObject): JsonObject {
  const { [META.subscriptionId]: _id, ...rest } = objectOrEmpty(_meta);
  return Object.keys(rest).length > 0 ? { ...params, _meta: rest } : params;
}
