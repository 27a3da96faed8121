import type { Agent } from '../access/model.ts';
import { unreadiness } from '../calls/readiness.ts';
import { withPlainNumbers } from '../json/transform.ts';
import { type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import { noticeOf } from '../limits/model.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import { isUnderCap } from '../spend/accounts.ts';
import { barrierToModel, modelNotFound } from './access.ts';
import type { Dialect, Outlet, Reading, Relay } from './dialects/dialect.ts';
import { ModelError } from './error.ts';
import { storedKey } from './manage.ts';
import { Meter } from './meter.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS, type LanguageModel } from './model.ts';
import { isEventStream, notThisApi, Provider, type Reply } from './provider.ts';
import { countIn } from './request.ts';
import { MAX_CONVERSATION_BYTES, type Run } from './run.ts';
import { SplitKeyGuard, textIn } from './split-key.ts';

/** Prose has about four bytes to a token, so an estimate errs on the side of the cap. */
const BYTES_PER_TOKEN = 3;
const MOST_TOKENS_BELIEVED = 1e9;

/** One request at the model door. */
export interface Visit {
  services: Services;
  agent: Agent;
  dialect: Dialect;
  body: JsonObject;
  /** Aborts when the caller hangs up. */
  signal: AbortSignal;
  /** Present if the caller asked for a stream. */
  outlet?: Outlet;
}

export interface Answer extends Reading {
  reply: JsonObject;
  /** False if the caller has seen none of it yet. */
  wasRelayed: boolean;
}

/** Kept between rounds, because unsealing the key and compiling its mask cost more than a round. */
const providers = new WeakMap<LanguageModel, { revision: number; provider: Provider }>();

/** One exchange with a provider: allowed, paid for and recorded. */
export class Round {
  readonly #visit: Visit;
  readonly #run: Run;
  readonly #relay: Relay | undefined;
  readonly #meter: Meter;
  #state: 'unsent' | 'sent' | 'accepted' = 'unsent';
  readonly #bytes = { input: 0, output: 0 };
  /** The output that was reserved for, under a cap. */
  #mostOutput = 0;

  constructor(visit: Visit, run: Run, relay: Relay | undefined) {
    this.#visit = visit;
    this.#run = run;
    this.#relay = relay;
    this.#meter = new Meter(visit.services, visit.agent, run);
  }

  /** Resolves or rejects only once the round's record is durable. */
  async play(request: JsonObject): Promise<Answer> {
    const answer = await this.#ask(request).catch(async (cause: unknown) => {
      const error = asModelError(this.#visit.services, cause);
      // A provider goes on working, and charging, for a caller that has hung up.
      const wasWorking = error.code === 'cancelled' || error.code === 'upstream_timeout';
      const isOwed = this.#state === 'accepted' || (this.#state === 'sent' && wasWorking);
      const outcome = this.#state === 'unsent' ? 'rejected' : 'failed';
      // Of a reply that comes whole nothing was seen, so nothing says that it was short.
      const unseen = wasWorking && !this.#relay ? this.#mostOutput : 0;
      await this.#meter.close(outcome, isOwed ? this.#tokens({}, unseen) : undefined, error);
      throw error;
    });
    const tokens = this.#tokens(objectOrEmpty(answer.reply.usage));
    if (answer.ending !== 'failed') await this.#meter.close('succeeded', tokens);
    else {
      const error = new ModelError(502, 'upstream_error', 'The provider reported an error.');
      await this.#meter.close('failed', tokens, error);
    }
    return answer;
  }

  async #ask(request: JsonObject): Promise<Answer> {
    const { services, dialect, signal } = this.#visit;
    const { agent, model } = this.#admit();
    this.#meter.chargeTo(agent, model.microsPerMillionTokens);
    if (agent.rateLimit) await countAgainstLimit(services, agent);
    const provider = providerOf(services, model);
    const response = await this.#send(request, agent, model, provider);
    this.#state = 'accepted';
    const relay = isEventStream(response) ? this.#relay : undefined;
    const reply = relay
      ? await this.#stream(relay, provider, response)
      : await provider.whole(response, signal);
    const reading = dialect.read(reply);
    if (!reading) throw notThisApi();
    this.#bytes.output ||= Buffer.byteLength(JSON.stringify(reading.items));
    return { ...reading, reply, wasRelayed: relay !== undefined };
  }

  /** Apart from the reading of the reply, so that an open stream does not hold the request's text. */
  async #send(
    request: JsonObject,
    agent: Agent,
    model: LanguageModel,
    provider: Provider,
  ): Promise<Reply> {
    const { services, dialect, body, signal } = this.#visit;
    const prices = model.microsPerMillionTokens;
    const sent = {
      ...request,
      model: model.upstreamModel,
      ...(this.#relay && dialect.streamingFields(body)),
    };

    const isCapped = isUnderCap(services.organization.snapshot, agent);
    if (isCapped && !prices) {
      const message = 'This agent is under a spend cap, and the model has no price.';
      throw new ModelError(403, 'price_unknown', message, { param: 'model' });
    }
    if (isCapped && prices?.output) this.#mostOutput = limitOutput(dialect, provider, model, sent);
    const json = Buffer.from(JSON.stringify(sent));
    this.#bytes.input = json.length;
    if (this.#bytes.input > MAX_CONVERSATION_BYTES) throw ModelError.overgrown();
    // No token is shorter than a byte.
    if (isCapped) await this.#meter.reserve({ input: this.#bytes.input, output: this.#mostOutput });
    if (signal.aborted) throw ModelError.cancelled();

    this.#state = 'sent';
    return provider.post(dialect.path, json, signal);
  }

  /** Asked again for every round, since a run can outlast a key or a grant. */
  #admit(): { agent: Agent; model: LanguageModel } {
    const { services } = this.#visit;
    const { snapshot } = services.organization;
    const obstacle = unreadiness(services);
    if (obstacle) throw ModelError.unavailable(obstacle);
    const agent = snapshot.agents.get(this.#visit.agent.id);
    if (agent?.uid !== this.#visit.agent.uid)
      throw new ModelError(401, 'authority_denied', "The agent's key was revoked.");
    const model = snapshot.models.get(this.#run.start.model);
    const barrier = barrierToModel(snapshot, agent, this.#run.start.model);
    if (!model || barrier) throw modelNotFound(barrier);
    return { agent, model };
  }

  async #stream(relay: Relay, provider: Provider, response: Reply): Promise<JsonObject> {
    const { dialect, outlet, signal } = this.#visit;
    const guard = new SplitKeyGuard(provider.key);
    const sawDone = await provider.follow(response, signal, {
      take: (event) => {
        const pieces = dialect.piecesOf(event);
        for (const piece of pieces) this.#bytes.output += Buffer.byteLength(textIn(piece));
        return guard.push(event, pieces).some((cleared) => relay.pass(cleared));
      },
      drained: () => outlet?.drained(),
    });
    for (const event of guard.flush()) relay.pass(event);
    const reply = relay.endRound(sawDone);
    if (reply) return reply;
    throw ModelError.badReply("The provider's stream ended before its answer was complete.");
  }

  #tokens(usage: JsonObject, unseenOutput = 0): CallRecord['tokens'] {
    const reported = this.#visit.dialect.tokensIn(usage);
    const [input, output] = [believable(reported.input), believable(reported.output)];
    if (input !== undefined && output !== undefined && input + output > 0) {
      // Some providers bill reasoning as output, and count it only in the total.
      return { input, output: Math.max(output, (believable(usage.total_tokens) ?? 0) - input) };
    }
    return {
      input: input || Math.ceil(this.#bytes.input / BYTES_PER_TOKEN),
      output: output || unseenOutput || Math.ceil(this.#bytes.output / BYTES_PER_TOKEN),
      estimated: true,
    };
  }
}

export function asModelError({ log }: Services, error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  log.error({ err: error }, 'A model call failed inside Sluice');
  return ModelError.unavailable('Sluice failed while it handled the call; its log has the cause.');
}

async function countAgainstLimit({ rateLimits }: Services, agent: Agent): Promise<void> {
  const exhausted = await rateLimits.take(agent);
  if (!exhausted) return;
  const { message, seconds } = noticeOf(exhausted);
  throw new ModelError(429, 'rate_limited', message, {
    headers: { 'retry-after': String(seconds) },
    provided: { type: 'requests' },
  });
}

function providerOf(
  { organization: { snapshot }, outbound, vault }: Services,
  model: LanguageModel,
): Provider {
  const known = providers.get(model);
  if (known?.revision === snapshot.revision) return known.provider;
  const provider = new Provider(outbound, model.baseUrl, storedKey(snapshot, vault, model));
  providers.set(model, { revision: snapshot.revision, provider });
  return provider;
}

/** Gives the request a limit if it has none. @returns the most tokens that it can put out */
function limitOutput(
  dialect: Dialect,
  provider: Provider,
  model: LanguageModel,
  request: JsonObject,
): number {
  const given = dialect.limitFields.flatMap((field) => countIn(request, field) ?? []);
  const limit =
    given.length > 0 ? Math.max(...given) : (model.maxOutputTokens ?? DEFAULT_MAX_OUTPUT_TOKENS);
  if (given.length === 0) request[dialect.limitFieldFor(provider)] = limit;
  return limit * (countIn(request, 'n') ?? 1);
}

function believable(count: Json | undefined): number | undefined {
  const plain = withPlainNumbers(count ?? null);
  const isCount = typeof plain === 'number' && Number.isInteger(plain) && plain >= 0;
  return isCount && plain <= MOST_TOKENS_BELIEVED ? plain : undefined;
}
