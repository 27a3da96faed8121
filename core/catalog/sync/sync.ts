import { Problem } from '../../problem.ts';
import type { Foundation } from '../../services.ts';
import { newId } from '../../storage/ids.ts';
import { SYNCED_SOURCES, type SyncedSource } from '../model.ts';
import { type CatalogSettings, shownAddress, syncedSources } from '../settings.ts';
import type { CatalogStore, Progress, SourceState, SyncPhase } from '../store.ts';
import { dropDuplicates } from './drop-duplicates.ts';
import { probeServers } from './probe-servers.ts';
import { readPages } from './read-pages.ts';
import { SyncFailure, type SyncRun, type SyncStep } from './run.ts';
import { swapIn } from './swap-in.ts';

const PHASES: Record<SyncPhase, (run: SyncRun) => Promise<SyncStep>> = {
  readPages,
  dropDuplicates,
  probeServers,
  swapIn,
};

const DONE: SyncStep = { next: 'done' };

/** The steps of a sync. MongoDB says where it stands, so any worker can take or retake any step. */
export class CatalogSync {
  readonly #foundation: Foundation;
  readonly #settings: CatalogSettings;
  readonly #store: CatalogStore;

  constructor(foundation: Foundation, settings: CatalogSettings, store: CatalogStore) {
    this.#foundation = foundation;
    this.#settings = settings;
    this.#store = store;
  }

  /** Asks for a sync now, of every source that is not in one. */
  async request(): Promise<void> {
    if (this.#settings.offline)
      throw Problem.conflict('offline', 'SLUICE_OFFLINE is on, so Sluice fetches no catalog.');
    const sources = syncedSources(this.#settings);
    if (sources.length === 0)
      throw Problem.conflict('no_sources', 'The registry and the Docker catalog are turned off.');

    for (const _id of sources) {
      const { progress } = await this.#store.stateOf(_id);
      await this.#store.sources.updateOne({ _id }, { requested: !progress }, { upsert: true });
    }
    await this.#foundation.workflows.syncCatalog().catch(async (error: unknown) => {
      this.#foundation.log.warn({ err: error }, 'A catalog sync could not be started');
      await this.#store.sources.updateMany({}, { requested: false });
      throw new Problem(503, 'no_worker', 'Temporal or its worker is away; try again shortly.');
    });
  }

  /** Takes up an unfinished sync, or begins one if it is due. */
  async begin(source: SyncedSource): Promise<SyncStep> {
    const url = this.#addressOf(source);
    if (!url) return DONE;
    const address = shownAddress(url);
    const state = await this.#store.stateOf(source);
    if (state.progress?.address === address) return { next: state.progress.phase };
    if (!state.progress && !this.#isDue(state, address)) return DONE;
    if (state.pause?.address === address && state.pause.until > new Date())
      return this.fail(
        source,
        `It asked not to be called before ${state.pause.until.toUTCString()}.`,
      );

    // Only now, since a replica may still have been reading them just after the last swap.
    await this.#store.entries.deleteMany({
      generation: { $regex: `^${source}-`, $ne: state.live?.id ?? '' },
    });
    const progress: Progress = {
      id: `${source}-${newId()}`,
      address,
      phase: 'readPages',
      visited: [],
      read: 0,
      failures: 0,
    };
    await this.#store.sources.updateOne(
      { _id: source },
      { progress, requested: false },
      { upsert: true },
    );
    return { next: progress.phase };
  }

  async advance(source: SyncedSource, phase: SyncPhase): Promise<SyncStep> {
    const address = this.#addressOf(source);
    const state = await this.#store.stateOf(source);
    const { progress } = state;
    if (!address || !progress) return DONE;
    if (progress.address !== shownAddress(address)) return this.begin(source);
    if (progress.phase !== phase) return { next: progress.phase };

    const { outbound, stopping } = this.#foundation;
    const earlier = await this.#generationsBefore(source);
    const run = { source, address, state, progress, earlier, outbound, stopping };
    try {
      return await PHASES[phase]({ ...run, store: this.#store });
    } catch (error) {
      if (!(error instanceof SyncFailure)) throw error;
      return this.fail(source, error.message);
    }
  }

  /** Ends the source's sync. Its live items stay. */
  async fail(source: SyncedSource, message: string): Promise<SyncStep> {
    this.#foundation.log.warn({ source, cause: message }, 'A catalog source could not be synced');
    await this.#store.sources.updateOne(
      { _id: source },
      { $set: { failure: { at: new Date(), message }, requested: false }, $unset: { progress: 1 } },
    );
    return DONE;
  }

  #addressOf(source: SyncedSource): URL | undefined {
    return this.#settings.offline ? undefined : this.#settings.addresses[source];
  }

  /** Every worker that starts asks for a run, which must not read a fresh source again. */
  #isDue({ live, requested, failure }: SourceState, address: string): boolean {
    if (requested || failure || live?.address !== address) return true;
    return Date.now() - Number(live.syncedAt) >= this.#settings.syncEveryMs / 2;
  }

  async #generationsBefore(source: SyncedSource): Promise<string[]> {
    const before = SYNCED_SOURCES.slice(0, SYNCED_SOURCES.indexOf(source));
    const turnedOn = before.filter((each) => this.#settings.addresses[each]);
    const states = await Promise.all(turnedOn.map((each) => this.#store.stateOf(each)));
    return states.flatMap(({ live }) => live?.id ?? []);
  }
}
