import type { Agent } from '../access/model.ts';
import { modelResource } from '../access/resources.ts';
import { capExceeded } from '../calls/steps/spend.ts';
import type { CallRecord, Outcome } from '../records/model.ts';
import type { Services } from '../services.ts';
import { accountsOf } from '../spend/accounts.ts';
import { Balances } from '../spend/balances.ts';
import type { Charge } from '../spend/model.ts';
import { newId } from '../storage/ids.ts';
import { ModelError, NO_RETRY } from './error.ts';
import type { Tokens } from './model.ts';
import type { Run } from './run.ts';

const MAX_RECORDED_NAME = 128;
/** After this, a round that has not reported back is given up on even if its process lives. */
const LONGEST_ROUND_MS = 6 * 3_600_000;

/** The record and the charge of one model round. */
export class Meter {
  readonly #services: Services;
  readonly #record: CallRecord;
  readonly #startedAt = performance.now();
  #agent: Agent;
  #prices: Tokens | undefined;
  #reserved: Charge | undefined;
  #mayBeWritten = false;

  constructor(services: Services, agent: Agent, { id, start, progress }: Run) {
    this.#services = services;
    this.#agent = agent;
    this.#record = {
      _id: newId(),
      at: new Date(),
      door: 'model',
      method: start.path,
      agent: agent.id,
      team: agent.team,
      owner: agent.owner,
      resource: modelResource(start.model.slice(0, MAX_RECORDED_NAME).toWellFormed()),
      outcome: 'pending',
      ...(start.governed && { runId: id, round: progress.rounds + 1 }),
    };
  }

  /** @param agent as it is now, which may be in another team than when the run began */
  chargeTo(agent: Agent, prices: Tokens | undefined): void {
    this.#agent = agent;
    this.#record.team = agent.team;
    this.#prices = prices;
  }

  /** The record is stored with the charge, so that a crash leaves no spend unexplained. */
  async reserve(most: Tokens): Promise<void> {
    const { presence, spend } = this.#services;
    const charge = this.#chargeOf(this.#costOf(most) ?? 0);
    if (charge.micros === 0) return;
    const intent = { process: presence.processId, dueAt: new Date(Date.now() + LONGEST_ROUND_MS) };
    this.#mayBeWritten = true;
    // An amount that no empty account could take stays out of the ledger, whose sums must be exact.
    const shortfall =
      new Balances().admit(charge) ??
      (await spend.reserve(charge, { ...this.#record, costMicros: charge.micros, intent }));
    if (!shortfall) {
      this.#reserved = charge;
      return;
    }
    this.#mayBeWritten = false;
    const { reason = '' } = capExceeded(shortfall);
    const advice = `The round needs room for ${charge.micros} micros; a lower limit on its output needs less.`;
    throw new ModelError(429, 'spend_cap_exceeded', `${reason} ${advice}`, {
      reason,
      headers: NO_RETRY,
      provided: { type: 'insufficient_quota', resets_at: shortfall.resetsAt.toISOString() },
    });
  }

  /** Resolves once the record is durable. An answer with no record is withheld. */
  async close(outcome: Outcome, tokens?: CallRecord['tokens'], error?: ModelError): Promise<void> {
    const { log, recorder, telemetry } = this.#services;
    const record: CallRecord = {
      ...this.#record,
      outcome,
      errorCode: error?.code,
      reason: error?.reason,
      tokens,
      costMicros: tokens && this.#costOf(tokens),
      durationMs: Math.round((performance.now() - this.#startedAt) * 10) / 10,
    };
    telemetry.roundEnded(record);
    try {
      await this.#store(record);
    } catch (cause) {
      log.warn({ err: cause, request: record._id }, 'A model round could not be recorded');
      const withheld = ModelError.unavailable('Records could not be written to MongoDB.');
      const { code: errorCode, reason } = withheld;
      recorder.keep(error ? record : { ...record, outcome: 'failed', errorCode, reason });
      throw withheld;
    }
  }

  async #store(record: CallRecord): Promise<void> {
    const { recorder, spend } = this.#services;
    const cost = record.costMicros ?? 0;
    if (this.#reserved) await spend.settle(this.#reserved, cost);
    else if (cost > 0) return spend.count(this.#chargeOf(cost), record);
    await recorder.write(record, this.#mayBeWritten ? 'replaced' : 'added');
  }

  #chargeOf(micros: number): Charge {
    const accounts = accountsOf(this.#services.organization.snapshot, this.#agent);
    return { accounts, at: this.#record.at, micros };
  }

  #costOf({ input, output }: Tokens): number | undefined {
    const prices = this.#prices;
    return prices && Math.ceil((input * prices.input + output * prices.output) / 1_000_000);
  }
}
