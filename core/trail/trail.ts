import { AsyncLocalStorage } from 'node:async_hooks';
import type { ClientSession, Model } from 'mongoose';
import type { Logger } from 'pino';
import { Problem } from '../problem.ts';
import { answerTo, type Database } from '../storage/database.ts';
import { idFloor, newId } from '../storage/ids.ts';
import { findPage, type Page, type PageRequest } from '../storage/paging.ts';
import { changeOf } from './changes.ts';
import {
  type Actor,
  type Change,
  type TrailEntry,
  trailModel,
  type TrailOutcome,
} from './model.ts';
import { type Refusal, Refusals } from './refusals.ts';

/** Far below MongoDB's limit for a document. A larger change goes on in further entries. */
const ENTRY_CHARACTERS = 1_000_000;
const CHANGES_AN_ENTRY = 200;

export interface Deed extends Pick<TrailEntry, 'actor' | 'action' | 'summary' | 'target'> {
  /** Throws if the actor may no longer do it. It is asked within the deed's first change. */
  provided?: () => void;
}

/** A deed that is under way. */
interface Doing {
  id: string;
  deed: Deed;
  /** Whether its entry holds a change already. */
  hasChanges: boolean;
  /** Work that it left running in the background is no longer its own. */
  isOver: boolean;
  described: Change[];
}

interface Witness {
  /** Stores the entries within the transaction that makes the changes. It may run again. */
  write: (session: ClientSession) => Promise<void>;
  /** Says that the transaction was committed. */
  confirm: () => void;
}

export interface TrailFilter {
  person?: string;
  via?: Actor['via'];
  outcome?: TrailOutcome;
  kind?: string;
  name?: string;
  since?: Date;
  until?: Date;
}

const UNATTENDED: Deed = {
  actor: { via: 'sluice', name: 'Sluice' },
  action: 'change',
  summary: 'Changed the organization',
};

/** Who changed what. A change to the snapshot cannot be stored without its entry. */
export class Trail {
  readonly #entries: Model<TrailEntry>;
  readonly #refusals: Refusals;
  readonly #log: Logger;
  readonly #doing = new AsyncLocalStorage<Doing>();

  constructor(database: Database, log: Logger) {
    this.#entries = trailModel(database);
    this.#refusals = new Refusals(this.#entries, log);
    this.#log = log;
  }

  /** Puts each change that `work` makes to the snapshot down to this deed. No change, no entry. */
  attribute<Result>(deed: Deed, work: () => Promise<Result>): Promise<Result> {
    return this.#run(begin(deed), work);
  }

  /** The same for work that may write anywhere: its entry is stored before it starts. */
  async record<Result>(deed: Deed, work: () => Promise<Result>): Promise<Result> {
    const doing = begin(deed);
    const entry = { ...entryOf(doing.id, deed, []), outcome: 'unknown' };
    await answerTo(this.#entries.insertMany([entry], { lean: true }));
    try {
      const result = await this.#run(doing, work);
      if (!doing.hasChanges || doing.described.length > 0) await this.#close(doing, 'done');
      return result;
    } catch (error) {
      await this.#fail(doing, error);
      throw error;
    }
  }

  /** Says what a recorded deed changed outside the snapshot. Pass no secret. */
  describe(
    kind: string,
    id: string,
    before: object | undefined,
    after: object | undefined,
    name = id,
  ): void {
    const change = changeOf(kind, id, before, after);
    if (change) this.#current()?.described.push({ ...change, name });
  }

  /** Names who is acting, for a deed that learns it on the way, as signing in does. */
  identify(actor: Actor): void {
    const doing = this.#current();
    if (doing)
      doing.deed = { ...doing.deed, actor: { address: doing.deed.actor.address, ...actor } };
  }

  /** Records a refused token, code, link or sign-in. Bounded, and it never waits or fails. */
  refuse(refusal: Refusal): void {
    this.#refusals.note(refusal);
  }

  /** For changes that are about to be made, on behalf of whatever deed is under way. */
  witness(changes: Change[]): Witness {
    const doing = this.#current();
    if (doing && !doing.hasChanges) doing.deed.provided?.();
    const writes = inParts(changes).map((part, index) => {
      const _id = index === 0 && doing && !doing.hasChanges ? doing.id : newId();
      const replacement = entryOf(_id, doing?.deed ?? UNATTENDED, part);
      return { replaceOne: { filter: { _id }, replacement, upsert: true } };
    });
    return {
      write: async (session) => {
        if (writes.length > 0) await this.#entries.bulkWrite(writes, { session });
      },
      confirm: () => {
        if (doing && writes.length > 0) doing.hasChanges = true;
      },
    };
  }

  page(filter: TrailFilter, request: PageRequest): Promise<Page<TrailEntry>> {
    const { person, via, outcome, kind, name, since, until } = filter;
    const period = {
      ...(since && { $gte: idFloor(since.getTime()) }),
      ...(until && { $lt: idFloor(until.getTime()) }),
    };
    return findPage(
      this.#entries,
      {
        ...(person && { 'actor.person': person }),
        ...(via && { 'actor.via': via }),
        ...(outcome && { outcome }),
        ...(kind && { 'changes.kind': kind }),
        ...(name && { 'changes.name': name }),
        ...((since ?? until) && { _id: period }),
      },
      request,
    );
  }

  get(id: string): Promise<TrailEntry | null> {
    return answerTo(this.#entries.findById(id).lean());
  }

  /** Writes the refusals that are still only counted. */
  flush(): Promise<void> {
    return this.#refusals.flush();
  }

  #current(): Doing | undefined {
    const doing = this.#doing.getStore();
    return doing?.isOver ? undefined : doing;
  }

  #run<Result>(doing: Doing, work: () => Promise<Result>): Promise<Result> {
    return this.#doing.run(doing, work).finally(() => (doing.isOver = true));
  }

  /** A request that was turned down before it changed anything is no write, and leaves no entry. */
  async #fail(doing: Doing, error: unknown): Promise<void> {
    const isTurnedDown = error instanceof Problem && error.status < 500;
    if (isTurnedDown && !doing.hasChanges && doing.described.length === 0) {
      await this.#orWarn(this.#entries.deleteOne({ _id: doing.id, outcome: 'unknown' }));
    } else {
      // A problem's message may quote a server; its code cannot.
      await this.#close(doing, 'failed', error instanceof Problem ? error.code : 'internal');
    }
  }

  #close({ id, deed, described }: Doing, outcome: TrailOutcome, reason?: string): Promise<void> {
    return this.#orWarn(
      this.#entries.updateOne(
        { _id: id },
        {
          $set: { outcome, reason, actor: deed.actor },
          $push: { changes: { $each: described } },
        },
      ),
    );
  }

  /** The deed has happened by now, so the caller must hear how it went. Its entry says `unknown`. */
  async #orWarn(write: PromiseLike<unknown>): Promise<void> {
    await answerTo(write).catch((error: unknown) =>
      this.#log.warn({ err: error }, 'An entry of the trail was left unfinished'),
    );
  }
}

function begin(deed: Deed): Doing {
  return { id: newId(), deed, hasChanges: false, isOver: false, described: [] };
}

function entryOf(_id: string, { provided: _, ...deed }: Deed, changes: Change[]): TrailEntry {
  return { _id, at: new Date(), ...deed, outcome: 'done', changes };
}

function inParts(changes: Change[]): Change[][] {
  const parts: Change[][] = [];
  let room = 0;
  for (const change of changes) {
    const size = JSON.stringify(change).length;
    if (size > room || parts.at(-1)?.length === CHANGES_AN_ENTRY) {
      parts.push([]);
      room = ENTRY_CHARACTERS;
    }
    parts.at(-1)?.push(change);
    room -= size;
  }
  return parts;
}
