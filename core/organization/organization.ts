import { EventEmitter } from 'node:events';
import { leaveRemovedTeams } from '../people/manage.ts';
import { answerTo } from '../storage/database.ts';
import type { Trail } from '../trail/trail.ts';
import { Draft } from './draft.ts';
import { refuseDeclarations } from './files-only.ts';
import type { Source } from './names.ts';
import { Snapshot } from './snapshot.ts';
import type { OrganizationStore } from './store.ts';

const CONFIRM_EVERY_MS = 2_000;
const STALE_AFTER_MS = 10_000;

/** Keeps this process's snapshot current, and is the only way to change what it holds. */
export class Organization extends EventEmitter<{ changed: [] }> {
  readonly snapshot = new Snapshot();
  readonly #store: OrganizationStore;
  readonly #trail: Trail;
  readonly #filesOnly: boolean;
  #confirmedAt = -Infinity;
  #reading: Promise<unknown> = Promise.resolve();
  #nextRead: Promise<void> | undefined;
  #changing: Promise<unknown> = Promise.resolve();

  constructor(store: OrganizationStore, trail: Trail, { filesOnly = false } = {}) {
    super();
    this.#store = store;
    this.#trail = trail;
    this.#filesOnly = filesOnly;
    this.setMaxListeners(0);
  }

  /** False once a revocation elsewhere could have gone unseen for too long. */
  get isCurrent(): boolean {
    return performance.now() - this.#confirmedAt < STALE_AFTER_MS;
  }

  /** Resolves once the snapshot holds every change that was stored before this call. */
  catchUp(): Promise<void> {
    if (!this.#nextRead) {
      this.#nextRead = this.#reading.then(() => {
        this.#nextRead = undefined;
        return this.#read();
      });
      this.#reading = this.#nextRead.catch(() => {});
    }
    return this.#nextRead;
  }

  /**
   * Runs `edit` on the latest revision and stores its writes as the next. If another process gets
   * there first, `edit` runs again, so its checks always hold for what is stored.
   */
  change<Result>(
    edit: (draft: Draft) => Result,
    { by }: { by: Source } = { by: 'console' },
  ): Promise<Result> {
    const change = this.#changing.then(() => this.#commit(edit, by));
    this.#changing = change.catch(() => {});
    return change;
  }

  follow(signal: AbortSignal): void {
    // A failed read shows as `isCurrent` turning false, and the next tick tries again.
    const lookAgain = () => void this.catchUp().catch(() => {});
    const confirming = setInterval(lookAgain, CONFIRM_EVERY_MS);
    signal.addEventListener('abort', () => clearInterval(confirming));
    void this.#store.watch(lookAgain, signal);
  }

  async #commit<Result>(edit: (draft: Draft) => Result, by: Source): Promise<Result> {
    for (;;) {
      await this.catchUp();
      const draft = new Draft(this.snapshot);
      const result = edit(draft);
      leaveRemovedTeams(draft);
      if (this.#filesOnly && by !== 'file') refuseDeclarations(draft);
      const { writes, changes } = draft;
      if (writes.length === 0) return result;
      const witness = this.#trail.witness(changes);
      if (await this.#store.commit(this.snapshot.revision, writes, witness.write)) {
        witness.confirm();
        await this.catchUp();
        return result;
      }
    }
  }

  async #read(): Promise<void> {
    const startedAt = performance.now();
    const { revision, writes } = await answerTo(this.#store.readSince(this.snapshot.revision));
    this.#confirmedAt = startedAt;
    if (revision === this.snapshot.revision) return;
    this.snapshot.apply(revision, writes);
    this.emit('changed');
  }
}
