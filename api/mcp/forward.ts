// A request for a call that another replica holds goes there through the relay, and all that the
// call says comes back the same way.
import { randomUUID } from 'node:crypto';
import { outcomeUnknown } from '../../core/calls/ending.ts';
import { type JsonObject, objectOrEmpty, textOrNothing } from '../../core/json/value.ts';
import { type Answer, answerIn } from '../../core/protocol/messages.ts';
import type { Services } from '../../core/services.ts';
import type { Outlet } from './responder.ts';

const LOOK_FOR_HOLDER_MS = 2_000;
const HOLDER_GONE = outcomeUnknown('The Sluice process that held the call has stopped.').answer;

const inboxOf = (process: string) => `forwarded to ${process}`;
const repliesOf = (line: string) => `replies ${line}`;

export async function forward(
  { presence, relay }: Services,
  holder: string,
  request: JsonObject,
  outlet: Outlet,
): Promise<Answer> {
  const line = randomUUID();
  const outcome = Promise.withResolvers<Answer>();
  const unsubscribe = relay.subscribe(repliesOf(line), (message) => {
    const [answer, notice] = [answerIn(message), textOrNothing(message.notice)];
    if (answer) outcome.resolve(answer);
    else if (notice) outlet.notify(notice);
    else outlet.keepAlive();
  });
  const lookForHolder = async () => {
    if (!(await presence.alive()).some(({ _id }) => _id === holder)) outcome.resolve(HOLDER_GONE);
  };
  const looking = setInterval(() => void lookForHolder().catch(() => {}), LOOK_FOR_HOLDER_MS);
  try {
    await relay.send(inboxOf(holder), { line, request });
    outlet.onHangUp(() => {
      relay.send(inboxOf(holder), { line }).catch(() => {});
      outcome.resolve(HOLDER_GONE);
    });
    return await outcome.promise;
  } finally {
    clearInterval(looking);
    unsubscribe();
  }
}

/** Has `serve` answer what other replicas forward to this one. */
export function takeForwarded(
  { log, presence, relay }: Services,
  serve: (request: JsonObject, outlet: Outlet) => Promise<Answer>,
): void {
  const hangUps = new Map<string, () => void>();

  relay.subscribe(inboxOf(presence.processId), (message) => {
    const line = textOrNothing(message.line) ?? '';
    if (!message.request) return hangUps.get(line)?.();
    const outlet: Outlet = {
      notify: (notice) => relay.offer(repliesOf(line), { notice }),
      keepAlive: () => relay.offer(repliesOf(line), {}),
      onHangUp: (listener) => hangUps.set(line, listener),
    };
    serve(objectOrEmpty(message.request), outlet)
      .finally(() => hangUps.delete(line))
      .then((answer) => relay.send(repliesOf(line), answer))
      .catch((error: unknown) => log.warn({ err: error }, 'An answer could not be relayed'));
  });
}
