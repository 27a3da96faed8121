import { EventEmitter } from 'node:events';
import type { ClientSession, Model, QueryFilter, UpdateQuery } from 'mongoose';
import { type Reach, reachFilter } from '../people/permissions.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { findPage, type Page, type PageRequest } from '../storage/paging.ts';
import { watchCollection } from '../storage/watch.ts';
import { type Approval, approvalSchema, type ApprovalStatus } from './model.ts';

const COLLECTION = 'approvals';

/** Emits `changed` with an approval's id, or with none when any of them may have changed. */
export class ApprovalStore extends EventEmitter<{ changed: [id?: string] }> {
  readonly #database: Database;
  readonly #approvals: Model<Approval>;
  readonly #turns = new Map<string, Promise<unknown>>();

  constructor(database: Database) {
    super();
    this.setMaxListeners(0);
    this.#database = database;
    this.#approvals = database.model('Approval', approvalSchema, COLLECTION);
  }

  follow(signal: AbortSignal): void {
    const onChange = (id?: string) => void this.emit('changed', id);
    void watchCollection(this.#database, { collection: COLLECTION, onChange }, signal);
  }

  get(id: string): Promise<Approval | null> {
    return answerTo(this.#approvals.findById(id).lean());
  }

  /** As no change of primary can undo it. A workflow that acted on less might never look again. */
  getDurable(id: string): Promise<Approval | null> {
    return answerTo(this.#approvals.findById(id).readConcern('linearizable').lean());
  }

  joinable(joinKey: string): Promise<Approval | null> {
    return answerTo(this.#approvals.findOne({ joinKey }).lean());
  }

  async lastRunOf(fingerprint: string): Promise<Date | undefined> {
    const ran = await answerTo(
      this.#approvals
        .findOne({ fingerprint, status: { $in: ['executed', 'unknown'] } })
        .sort({ _id: -1 })
        .lean(),
    );
    return ran?.settledAt;
  }

  /** Runs an agent's writes one after another, so that a burst cannot slip past a count. */
  inTurn<Result>(agentUid: string, work: () => Promise<Result>): Promise<Result> {
    const turn = (this.#turns.get(agentUid) ?? Promise.resolve()).then(work, work);
    this.#turns.set(agentUid, turn);
    return turn.finally(() => {
      if (this.#turns.get(agentUid) === turn) this.#turns.delete(agentUid);
    });
  }

  /** An agent's pending requests that expire in this span. It stops counting at `most`. */
  countOfAgent(
    agentUid: string,
    expiresAt: { $gt: Date; $lt?: Date },
    most: number,
  ): Promise<number> {
    return answerTo(
      this.#approvals.countDocuments({ agentUid, status: 'pending', expiresAt }).limit(most),
    );
  }

  /** It stops counting at `most`. */
  countPending(reach: Reach, most: number): Promise<number> {
    const filter = { status: 'pending' as const, ...reachFilter(reach, 'record.') };
    return answerTo(this.#approvals.countDocuments(filter).limit(most));
  }

  owedToWorkflows(): AsyncIterable<Approval> {
    return this.#approvals.find({ workflowOwed: true }).lean().cursor();
  }

  page(
    filter: { statuses?: ApprovalStatus[]; agent?: string; reach: Reach },
    request: PageRequest,
  ): Promise<Page<Approval>> {
    const { statuses, agent, reach } = filter;
    return findPage(
      this.#approvals,
      {
        ...(statuses && { status: { $in: statuses } }),
        ...(agent && { 'record.agent': agent }),
        ...reachFilter(reach, 'record.'),
      },
      request,
    );
  }

  async insert(approval: Approval, session: ClientSession): Promise<void> {
    await this.#approvals.insertMany([approval], { session, lean: true });
  }

  /** Atomic, which is what makes two deciders or two dispatchers into one. */
  updateIf(
    id: string,
    condition: QueryFilter<Approval>,
    update: UpdateQuery<Approval>,
    session?: ClientSession,
  ): Promise<Approval | null> {
    return answerTo(
      this.#approvals
        .findOneAndUpdate({ ...condition, _id: id }, update, { session, returnDocument: 'after' })
        .lean(),
    );
  }
}
