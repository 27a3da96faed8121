import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, Schema } from 'mongoose';
import type { Agent } from '../access/model.ts';
import type { Json } from '../json/value.ts';
import type { Foundation } from '../services.ts';
import { answerTo } from '../storage/database.ts';
import { newId } from '../storage/ids.ts';
import { ModelError } from './error.ts';
import { hasEnded, MAX_CONVERSATION_BYTES, type Progress, type Run, type Start } from './run.ts';

const A_WEEK_MS = 7 * 24 * 3_600_000;
const LEASE_MS = 15_000;
const RENEW_MS = 3_000;
const POLL_MS = 200;

/** It says nothing of what was asked or answered: that is in sealed payloads. */
interface Row {
  _id: string;
  agentUid: string;
  /** The payload with its latest progress. */
  progress: string;
  /** What it adds to a conversation. */
  turnBytes: number;
  hasEnded: boolean;
  /** The one request that may advance it. */
  lease?: { holder: string; until: Date };
  expiresAt: Date;
}

const rowSchema = new Schema<Row>(
  {
    _id: String,
    agentUid: String,
    progress: String,
    turnBytes: Number,
    hasEnded: Boolean,
    lease: Schema.Types.Mixed,
    expiresAt: { type: Date, expires: 0 },
  },
  { versionKey: false },
);

/** The right to advance a stored run. */
export interface Lease {
  /** @throws if another request has taken the run over, so that nothing more is dispatched */
  save(): Promise<void>;
  /** Saves, and lets go whether or not that succeeds. */
  release(): Promise<void>;
}

/** Runs that a later request needs. Each opens only for the agent that made it. */
export class Runs {
  readonly #foundation: Foundation;
  readonly #rows: Model<Row>;

  constructor(foundation: Foundation) {
    this.#foundation = foundation;
    this.#rows = foundation.database.model('Run', rowSchema, 'runs');
  }

  async add(agent: Agent, { id, start, progress }: Run): Promise<void> {
    const { payloads, settings } = this.#foundation;
    const expiresAt = new Date(Date.now() + Math.max(A_WEEK_MS, 2 * settings.approvalExpiryMs));
    const [written] = await Promise.all([
      this.#writeProgress(id, progress, expiresAt),
      answerTo(payloads.write(startPayload(id), start, undefined, expiresAt)),
    ]);
    const row = { _id: id, agentUid: agent.uid, ...written, expiresAt };
    await answerTo(this.#rows.insertMany([row], { lean: true }));
  }

  /** Of those that are stored and have ended, by id. */
  async finalProgress(agent: Agent, ids: string[]): Promise<Map<string, Progress>> {
    const filter = { ...openTo(agent), _id: { $in: ids }, hasEnded: true };
    const rows = await answerTo(this.#rows.find(filter).lean());
    // A request of a few kilobytes can name gigabytes, so this is asked before any is read.
    if (rows.reduce((sum, row) => sum + row.turnBytes, 0) > MAX_CONVERSATION_BYTES)
      throw ModelError.overgrown();
    const read = async ({ _id, progress }: Row) =>
      [_id, await this.#read<Progress>(progress)] as const;
    return new Map(await Promise.all(rows.map(read)));
  }

  async ended(agent: Agent, id: string): Promise<Run | 'not yet' | undefined> {
    const row = await this.#find(agent, id);
    if (!row) return undefined;
    return row.hasEnded ? this.#load(row) : 'not yet';
  }

  /** Waits while another request advances the run. One that has ended needs no lease. */
  async take(
    agent: Agent,
    id: string,
    signal: AbortSignal,
  ): Promise<{ run: Run; lease?: Lease } | undefined> {
    for (const holder = newId(); !signal.aborted; await sleep(POLL_MS)) {
      const row = await this.#find(agent, id);
      if (!row) return undefined;
      if (row.hasEnded) return { run: await this.#load(row) };
      const isFree = { _id: id, hasEnded: false, 'lease.until': { $not: { $gt: new Date() } } };
      const taken = await answerTo(
        this.#rows.findOneAndUpdate(isFree, leaseFor(holder), { returnDocument: 'after' }).lean(),
      );
      if (!taken) continue;
      const run = await this.#load(taken);
      return { run, lease: this.#lease(taken, run, holder) };
    }
    throw ModelError.cancelled();
  }

  #lease({ progress: first, expiresAt }: Row, { id, progress }: Run, holder: string): Lease {
    const isHeld = { _id: id, 'lease.holder': holder };
    const renew = () => void this.#rows.updateOne(isHeld, leaseFor(holder)).catch(() => {});
    const renewing = setInterval(renew, RENEW_MS).unref();
    let latest = first;
    const save = async (leaseChange: object) => {
      const written = await this.#writeProgress(id, progress, expiresAt);
      const change = { ...written, ...leaseChange };
      const { matchedCount } = await answerTo(this.#rows.updateOne(isHeld, change));
      if (matchedCount === 0) throw ModelError.unavailable('Another request took the run over.');
      // What is not removed here expires with the run.
      this.#foundation.payloads.remove(latest).catch(() => {});
      latest = written.progress;
    };
    return {
      save: () => save({ ...leaseFor(holder), hasEnded: false }),
      release() {
        clearInterval(renewing);
        return save({ $unset: { lease: 1 } });
      },
    };
  }

  #find(agent: Agent, _id: string): Promise<Row | null> {
    return answerTo(this.#rows.findOne({ ...openTo(agent), _id }).lean());
  }

  async #load({ _id: id, progress: name }: Row): Promise<Run> {
    const [start, progress] = await Promise.all([
      this.#read<Start>(startPayload(id)),
      this.#read<Progress>(name),
    ]);
    return { id, start, progress };
  }

  async #read<Value extends Json>(payload: string): Promise<Value> {
    const value = await this.#foundation.payloads.read(payload);
    if (value === undefined) throw new Error('A part of a stored run is missing');
    return value as Value;
  }

  async #writeProgress(
    id: string,
    progress: Progress,
    expiresAt: Date,
  ): Promise<Pick<Row, 'progress' | 'turnBytes' | 'hasEnded'>> {
    const name = `run/${id}/progress/${newId()}`;
    await answerTo(this.#foundation.payloads.write(name, progress, undefined, expiresAt));
    const turnBytes = Buffer.byteLength(JSON.stringify(progress.turn));
    return { progress: name, turnBytes, hasEnded: hasEnded(progress) };
  }
}

function openTo({ uid }: Agent) {
  return { agentUid: uid, expiresAt: { $gt: new Date() } };
}

function startPayload(id: string): string {
  return `run/${id}/start`;
}

function leaseFor(holder: string): Pick<Row, 'lease'> {
  return { lease: { holder, until: new Date(Date.now() + LEASE_MS) } };
}
