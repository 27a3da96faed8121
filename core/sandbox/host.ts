import { checkSoon } from '../checks/check-soon.ts';
import type { LocalConnector } from '../connectors/model.ts';
import type { Foundation, Services } from '../services.ts';
import { newId } from '../storage/ids.ts';
import { type SandboxDriver, SandboxFailure, type SandboxLimits } from './driver.ts';
import { connectionErrorOf } from './fault.ts';
import { Journal } from './journal.ts';
import { type Duty, Keeper, type StopReason } from './keeper.ts';
import type { SandboxState, SandboxStatus } from './model.ts';
import type { SandboxStore, StatusChange } from './store.ts';
import { openTrialPlan, trialSpec } from './trial.ts';

const LEAST_START_SECONDS = 60;
const FIRST_PAUSE_MS = 1_000;
const LONGEST_PAUSE_MS = 10 * 60_000;
/** A server that ran this long starts its back-off afresh. */
const STEADY_MS = 60_000;

export interface Engine {
  driver: SandboxDriver;
  limits: Omit<SandboxLimits, 'startTimeoutMs'>;
}

export function pauseAfter(failuresInARow: number): number {
  return Math.min(FIRST_PAUSE_MS * 2 ** (failuresInARow - 1), LONGEST_PAUSE_MS);
}

/**
 * The sandboxes that this worker runs. They belong to the process and not to an activity, so they
 * go on serving while Temporal is away.
 */
export class SandboxHost {
  readonly engine: Engine;
  readonly #foundation: Foundation;
  readonly #store: SandboxStore;
  readonly #runs = new Map<string, Promise<SandboxState>>();
  readonly #keepers = new Map<string, { keeper: Keeper; fingerprint?: string }>();
  readonly #closing = new AbortController();
  hasRunAny = false;

  constructor(foundation: Foundation, store: SandboxStore, engine: Engine) {
    this.#foundation = foundation;
    this.#store = store;
    this.engine = engine;
  }

  /** Starts the connector's sandbox unless it runs already. @returns its state once it has ended */
  run(services: Services, name: string): Promise<SandboxState> {
    return this.#once(name, () => this.#runConnector(services, name));
  }

  /** Runs a trial's sandbox until whoever asked for it is done. */
  runTrial(key: string): Promise<SandboxState> {
    return this.#once(key, () => this.#runTrial(key));
  }

  /** Stops at once, with no workflow in between, what its connector no longer describes. */
  matchSnapshot(): void {
    const { organization, credentials } = this.#foundation;
    for (const [name, { keeper, fingerprint }] of this.#keepers) {
      if (keeper.duty.spec.temporary) continue;
      const connector = organization.snapshot.connectors.get(name);
      const isWanted =
        connector?.stdio &&
        connector.enabled &&
        credentials.local.planOf(connector).fingerprint === fingerprint;
      if (isWanted) keeper.stopWhenIdleFor(connector.stdio.idleStopSeconds);
      else keeper.stop('called off');
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    for (const { keeper } of this.#keepers.values()) keeper.stop('called off');
    await Promise.allSettled(this.#runs.values());
  }

  #once(id: string, start: () => Promise<SandboxState>): Promise<SandboxState> {
    const run = this.#runs.get(id) ?? start().finally(() => this.#runs.delete(id));
    this.#runs.set(id, run);
    return run;
  }

  async #runConnector(services: Services, name: string): Promise<SandboxState> {
    const { organization, credentials, presence, health, log } = services;
    await organization.catchUp();
    const connector = organization.snapshot.connectors.get(name);
    if (!connector?.stdio || !connector.enabled) return 'stopped';
    const { fingerprint, secrets, ...plan } = credentials.local.planOf(connector);
    const run = newId();
    const before = await this.#store.change(
      { _id: name, lease: presence.processId },
      { state: 'starting', run, plan: fingerprint, uid: connector.uid, retryAt: undefined },
    );
    if (!before) return 'waiting';

    const isSamePlan = before.plan === fingerprint;
    const journal = new Journal(secrets, before.uid === connector.uid ? before : undefined);
    if (journal.traces.output.length > 0) journal.print('[Sluice starts the server again.]');
    let runningSince = Infinity;
    const keeper = this.#keep(fingerprint, {
      status: { _id: name, run },
      spec: {
        ...plan,
        name,
        token: credentials.local.tokenOf(run),
        limits: this.#limitsFor(connector),
        temporary: false,
      },
      journal,
      onRunning() {
        runningSince = Date.now();
        health.note(connector).catch(() => {});
        checkSoon(services, name);
      },
      onToolsChanged: () => checkSoon(services, name),
    });
    if (!isSamePlan) void keeper.report({ failure: undefined, failuresInARow: undefined });
    this.matchSnapshot();

    const ending = await keeper.run(this.engine.driver);
    this.#keepers.delete(name);
    const wasSteady = Date.now() - runningSince > STEADY_MS;
    const change = statusAfter(ending, isSamePlan && !wasSteady ? before.failuresInARow : 0);
    if (ending instanceof SandboxFailure) {
      log.warn({ connector: name, code: ending.code }, 'A local server failed');
      await health.note(connector, connectionErrorOf(ending, journal.traces)).catch(() => {});
    }
    await keeper.report(change);
    return change.state;
  }

  async #runTrial(key: string): Promise<SandboxState> {
    const { credentials, presence, vault } = this.#foundation;
    const run = newId();
    const trial = await this.#store.change(
      { _id: key, state: 'waiting' },
      { state: 'starting', run, lease: presence.processId, sealedPlan: undefined },
    );
    if (!trial?.sealedPlan) return 'stopped';
    const plan = openTrialPlan(vault, key, trial.sealedPlan);
    const keeper = this.#keep(undefined, {
      status: { _id: key, run },
      spec: trialSpec(plan, this.engine, credentials.local.tokenOf(run)),
      journal: new Journal(plan.secrets),
    });
    const ending = await keeper.run(this.engine.driver);
    this.#keepers.delete(key);
    if (!(ending instanceof SandboxFailure)) return 'stopped';
    await keeper.report(statusAfter(ending));
    return 'failed';
  }

  #limitsFor({ timeoutSeconds }: LocalConnector): SandboxLimits {
    const startTimeoutMs = Math.max(timeoutSeconds, LEAST_START_SECONDS) * 1000;
    return { ...this.engine.limits, startTimeoutMs };
  }

  #keep(fingerprint: string | undefined, duty: Duty): Keeper {
    const keeper = new Keeper(duty, this.#store, this.#foundation.log);
    this.#keepers.set(duty.status._id, { keeper, fingerprint });
    if (this.#closing.signal.aborted) keeper.stop('called off');
    if (!this.hasRunAny)
      void this.#store.watch((id) => this.#checkClaims(id), this.#closing.signal);
    this.hasRunAny = true;
    return keeper;
  }

  /** A restart, a lease that has passed to another worker and a finished trial all end the run's claim. */
  #checkClaims(changed: string | undefined): void {
    for (const [id, { keeper }] of this.#keepers) {
      if (changed !== undefined && changed !== id) continue;
      this.#store.get(id).then(
        (status) => status?.run !== keeper.duty.status.run && keeper.stop('called off'),
        () => {},
      );
    }
  }
}

function statusAfter(
  ending: SandboxFailure | StopReason,
  earlierFailures = 0,
): StatusChange & Pick<SandboxStatus, 'state'> {
  const gone = { url: undefined, stage: undefined, startedAt: undefined };
  if (!(ending instanceof SandboxFailure))
    return { ...gone, state: ending === 'idle' ? 'idle' : 'waiting', failuresInARow: undefined };
  const failuresInARow = earlierFailures + 1;
  return {
    ...gone,
    state: 'failed',
    failure: { code: ending.code, message: ending.message, at: new Date() },
    failuresInARow,
    retryAt: new Date(Date.now() + pauseAfter(failuresInARow)),
  };
}
