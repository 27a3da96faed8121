// Whether a legacy server has forgotten a session. The request is then sent again, so an error
// that may be the tool's own must never count.
import { isObject, type Json, type JsonObject, textOrNothing } from '../json/value.ts';
import { RPC_CODE } from '../protocol/messages.ts';
import type { HttpReply } from './failure.ts';
import { parseMessages } from './transport.ts';

/** What a handler fails with, where a transport that turns a request away uses other codes. */
const HANDLER_CODES = new Set<Json | undefined>([RPC_CODE.invalidParams, RPC_CODE.internal]);
const DOUBTFUL_STATUSES = new Set([400, 404, 410, 500]);
/** Nobody turns a request away at such length, so a longer reply is the handler's. */
const MAX_REFUSAL_LENGTH = 256 * 1024;
const ABOUT_SESSION = /session|not initialized/i;

/**
 * - `unknown`: the server turned the request away for its session, so it did not run.
 * - `broken`: the session serves nothing any more, and nothing says what became of the request.
 */
export type SessionVerdict = 'unknown' | 'broken' | undefined;

/** The specification says 404, but many servers that have restarted say otherwise. A ping tells. */
export async function judgeSession(
  reply: HttpReply,
  ping: () => Promise<HttpReply | undefined>,
): Promise<SessionVerdict> {
  if (reply.body.length > MAX_REFUSAL_LENGTH) return undefined;
  if (isAsSpecified(reply)) return 'unknown';
  const { status } = reply;
  const namesSession = status < 500 && ABOUT_SESSION.test(wordsOf(reply));
  if (!namesSession && !DOUBTFUL_STATUSES.has(status)) return undefined;
  const probe = await ping();
  if (probe?.status !== status || probe.body.length > MAX_REFUSAL_LENGTH) return undefined;
  if (namesSession && ABOUT_SESSION.test(wordsOf(probe))) return 'unknown';
  const knowsNoPing = errorIn(probe)?.code === RPC_CODE.methodNotFound;
  return !knowsNoPing && wordsOf(probe) === wordsOf(reply) ? 'broken' : undefined;
}

function isAsSpecified(reply: HttpReply): boolean {
  if (reply.status !== 404) return false;
  const [{ id, error } = {}] = parseMessages(reply.body);
  // Sluice numbers its requests, and a handler's error bears the number.
  if (typeof id !== 'number' || !isObject(error)) return true;
  return !HANDLER_CODES.has(error.code) && ABOUT_SESSION.test(wordsOf(reply));
}

function wordsOf(reply: HttpReply): string {
  const error = errorIn(reply);
  return error ? `${textOrNothing(error.message)} ${JSON.stringify(error.data)}` : reply.body;
}

function errorIn({ body }: HttpReply): JsonObject | undefined {
  const [message] = parseMessages(body);
  return message?.jsonrpc && isObject(message.error) ? message.error : undefined;
}
