import type { Agent } from '../access/model.ts';
import { unreadiness } from '../calls/readiness.ts';
import { withPlainNumbers } from '../json/transform.ts';
import { type Json, type JsonObject, objectOrEmpty } from '../json/value.ts';
import type { CallRecord } from '../records/model.ts';
import type { Services } from '../services.ts';
import { isUnderCap } from '../spend/accounts.ts';
import { barrierToModel, modelNotFound } from './access.ts';
import type { Dialect, Outlet, Reading, Relay } from './dialects/dialect.ts';
import { ModelError } from './error.ts';
import { storedKey } from './manage.ts';
import { Meter } from './meter.ts';
import { DEFAULT_MAX_OUTPUT_TOKENS, type LanguageModel } from './model.ts';
import { DONE, isEventStream, notThisApi, Provider } from './provider.ts';
import { countIn } from './request.ts';
import type { Run } from './run.ts';
import { SplitKeyGuard, textIn } from './split-key.ts';

const MAX_REQUEST_BYTES = 64 * 1024 * 1024;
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
      await this.#meter.close(outcome, isOwed ? this.#tokens(undefined) : undefined, error);
      throw error;
    });
    const tokens = this.#tokens(answer.reply.usage);
    if (answer.ending !== 'failed') await this.#meter.close('succeeded', tokens);
    else {
      const error = new ModelError(502, 'upstream_error', 'The provider reported an error.');
      await this.#meter.close('failed', tokens, error);
    }
    return answer;
  }

  async #ask(request: JsonObject): Promise<Answer> {
    const { services, dialect, body, signal } = this.#visit;
    const { agent, model } = this.#admit();
    const provider = providerOf(services, model);
    const prices = model.microsPerMillionTokens;
    this.#meter.chargeTo(agent, prices);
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
    const output = isCapped && prices?.output ? limitOutput(dialect, provider, model, sent) : 0;
    const json = JSON.stringify(sent);
    this.#bytes.input = Buffer.byteLength(json);
    if (this.#bytes.input > MAX_REQUEST_BYTES)
      throw new ModelError(413, 'body_too_large', 'The conversation has grown beyond 64 MiB.');
    // No token is shorter than a byte.
    if (isCapped) await this.#meter.reserve({ input: this.#bytes.input, output });
    if (signal.aborted) throw ModelError.cancelled();

    this.#state = 'sent';
    const response = await provider.post(dialect.path, json, signal);
    this.#state = 'accepted';
    const relay = isEventStream(response) ? this.#relay : undefined;
    const reply = relay
      ? await this.#stream(relay, provider, provider.events(response, signal))
      : await provider.whole(response, signal);
    const reading = dialect.read(reply);
    if (!reading) throw notThisApi();
    this.#bytes.output ||= Buffer.byteLength(JSON.stringify(reading.items));
    return { ...reading, reply, wasRelayed: relay !== undefined };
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

  async #stream(
    relay: Relay,
    { key }: Provider,
    events: ReturnType<Provider['events']>,
  ): Promise<JsonObject> {
    const { dialect, outlet } = this.#visit;
    const guard = new SplitKeyGuard(key);
    let sawDone = false;
    for await (const event of events) {
      sawDone = event === DONE;
      if (event === DONE) break;
      const pieces = dialect.piecesOf(event);
      for (const piece of pieces) this.#bytes.output += Buffer.byteLength(textIn(piece));
      if (guard.push(event, pieces).some((cleared) => relay.pass(cleared))) break;
      const drained = outlet?.drained();
      if (drained) await drained;
    }
    for (const event of guard.flush()) relay.pass(event);
    const reply = relay.endRound(sawDone);
    if (reply) return reply;
    throw ModelError.badReply("The provider's stream ended before its answer was complete.");
  }

  #tokens(usage: Json | undefined): CallRecord['tokens'] {
    const reported = this.#visit.dialect.tokensIn(objectOrEmpty(usage));
    const [input, output] = [believable(reported.input), believable(reported.output)];
    if (input !== undefined && output !== undefined && input + output > 0) return { input, output };
    return {
      input: input || Math.ceil(this.#bytes.input / BYTES_PER_TOKEN),
      output: output || Math.ceil(this.#bytes.output / BYTES_PER_TOKEN),
      estimated: true,
    };
  }
}

export function asModelError({ log }: Services, error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  log.error({ err: error }, 'A model call failed inside Sluice');
  return ModelError.unavailable('Sluice failed while it handled the call; its log has the cause.');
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
