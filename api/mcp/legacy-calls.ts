import { randomUUID } from 'node:crypto';
import type { Dialogue } from '../../core/calls/call.ts';
import { InFlight } from '../../core/in-flight.ts';
import { type Json, type JsonObject, textOrNothing } from '../../core/json/value.ts';
import { type Answer, answerIn, NOTICE } from '../../core/protocol/messages.ts';
import { ELICITATION, type Question } from '../../core/protocol/questions.ts';
import type { AgentSession } from '../../core/relay/agent-sessions.ts';
import type { Services } from '../../core/services.ts';
import type { HttpChannel } from './channel.ts';
import type { RpcRequest } from './message.ts';
import { noticeJson } from './translate.ts';
import type { Visit } from './visit.ts';

const CANCELLATIONS = 'cancellations';
/** A proxy cuts a stream that stays silent while a person thinks. */
const KEEP_ALIVE_MS = 15_000;

/**
 * A legacy client is asked on its call's stream. It answers, and cancels, in a POST of its own,
 * which may come to any replica.
 */
export class LegacyCalls {
  readonly #services: Services;
  readonly #running = new InFlight<string, HttpChannel>();

  constructor(services: Services) {
    this.#services = services;
    services.relay.subscribe(CANCELLATIONS, ({ call }) =>
      this.#running.get(textOrNothing(call) ?? '')?.cancel(),
    );
  }

  async run(
    visit: Visit,
    request: RpcRequest,
    channel: HttpChannel,
    start: () => Promise<Answer>,
  ): Promise<Answer> {
    // Without a session, nothing tells one client's requests from another's.
    if (!visit.session) return start();
    const key = callKey(visit.session, request.id);
    if (visit.responder.mayStream) channel.dialogue = this.#dialogue(visit, visit.session, channel);
    this.#running.set(key, channel);
    const answer = await start();
    this.#running.delete(key);
    return answer;
  }

  async cancel({ session }: Visit, requestId: Json | undefined): Promise<void> {
    if (!session) return;
    const call = callKey(session, requestId);
    const here = this.#running.get(call);
    if (here) here.cancel();
    else await this.#services.relay.broadcast(CANCELLATIONS, { call });
  }

  async passAnswer({ session }: Visit, id: Json | undefined, answer?: Answer): Promise<void> {
    if (session && answer) await this.#services.relay.send(answerTopic(session, id), answer);
  }

  #dialogue({ responder }: Visit, session: AgentSession, channel: HttpChannel): Dialogue {
    const { agentSessions, relay } = this.#services;
    return {
      capabilities: session.capabilities,
      logLevel: agentSessions.wishesOf(session).logLevel,
      notify: (method, params) => channel.notify(method, params),
      async ask(_key, question, givenUp) {
        const id = randomUUID();
        const answer = relay.next(
          answerTopic(session, id),
          AbortSignal.any([givenUp, channel.deserted]),
        );
        responder.send(JSON.stringify({ jsonrpc: '2.0', id, ...inLegacyForm(question) }));
        const keepingAlive = setInterval(() => responder.keepAlive(), KEEP_ALIVE_MS);
        const given = await answer;
        clearInterval(keepingAlive);
        if (!given) responder.send(noticeJson(NOTICE.cancelled, { requestId: id }));
        return given && answerIn(given);
      },
    };
  }
}

/** Before 2026, a request to open a URL had to have an id of its own. */
function inLegacyForm({ method, params }: Question): JsonObject {
  const needsId = method === ELICITATION && params?.mode === 'url';
  return { method, params: needsId ? { elicitationId: randomUUID(), ...params } : params };
}

function callKey(session: AgentSession, requestId: Json | undefined): string {
  return `${session.id} ${JSON.stringify(requestId)}`;
}

function answerTopic(session: AgentSession, id: Json | undefined): string {
  return `answer ${callKey(session, id)}`;
}
