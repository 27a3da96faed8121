// Trying a local server in a temporary sandbox, which is removed with all that it installed.
import { randomUUID } from 'node:crypto';
import { checkTimeout } from '../connectors/check.ts';
import type { PackageWithSecrets } from '../connectors/local.ts';
import type { Connector } from '../connectors/model.ts';
import { failedBy, type Probe, readOffer } from '../connectors/probe.ts';
import { Problem } from '../problem.ts';
import type { Services } from '../services.ts';
import { isDuplicateKey } from '../storage/database.ts';
import { UpstreamFailure } from '../upstream/failure.ts';
import { newToken } from '../vault/tokens.ts';
import type { Vault } from '../vault/vault.ts';
import { SandboxFailure, type SandboxSpec } from './driver.ts';
import { connectionErrorOf, NO_WORKER } from './fault.ts';
import type { Engine } from './host.ts';
import { Journal } from './journal.ts';
import { type Address, openLink } from './link.ts';
import { trialKey } from './model.ts';
import { Patience } from './patience.ts';
import { type Plan, planOf } from './plan.ts';

const MAX_START_SECONDS = 300;
/** If whoever asked has died, the trial ends after this. It covers the longest install and start. */
const EXPIRY_MS = 30 * 60_000;
const GONE = { code: 'crashed', message: 'The server ended before it listed its tools.' } as const;

/** Somebody who waits for a trial. */
export interface Watcher {
  /** The id under which they ask how it is going. */
  progressId?: string;
  /** Aborts when they have gone. */
  signal?: AbortSignal;
}

export type TrialOptions = Watcher & Pick<Connector, 'timeoutSeconds' | 'allows'>;
export type TryLocal = (target: PackageWithSecrets, options: TrialOptions) => Promise<Probe>;

interface TrialPlan extends Plan {
  timeoutSeconds: number;
}

export async function tryOnWorker(
  services: Services,
  target: PackageWithSecrets,
  options: TrialOptions,
): Promise<Probe> {
  const { sandboxes, vault } = services;
  const key = trialKey(options.progressId ?? randomUUID());
  const plan = trialPlanOf(target, options);
  await sandboxes.store
    .add({
      _id: key,
      state: 'waiting',
      sealedPlan: vault.sealAsText(JSON.stringify(plan), key),
      expiresAt: new Date(Date.now() + EXPIRY_MS),
    })
    .catch((error: unknown) => {
      throw isDuplicateKey(error)
        ? Problem.conflict('name_taken', 'This progress_id is in use.')
        : error;
    });
  try {
    const found = await followTrial(services, key, plan, options.signal);
    if (found.ok) sandboxes.remember(planOf(target, options.allows), found);
    return found;
  } finally {
    await sandboxes.store.remove(key);
  }
}

async function followTrial(
  services: Services,
  key: string,
  plan: TrialPlan,
  signal?: AbortSignal,
): Promise<Probe> {
  const { sandboxes, workflows, credentials } = services;
  const patience = new Patience(services, () => workflows.lookAtTrial(key));
  for (;;) {
    const status = await sandboxes.store.get(key);
    if (status?.failure) return { ok: false, error: connectionErrorOf(status.failure, status) };
    const { url, run } = status ?? {};
    const found =
      url && run && (await listAt({ url, token: credentials.local.tokenOf(run) }, plan));
    if (found) return found;
    if (signal?.aborted || !(await patience.pause(status)))
      return { ok: false, error: connectionErrorOf(NO_WORKER) };
  }
}

/** For a command that has no running Sluice to ask. */
export async function tryHere(
  engine: Engine,
  target: PackageWithSecrets,
  options: TrialOptions,
): Promise<Probe> {
  const plan = trialPlanOf(target, options);
  const spec = trialSpec(plan, engine, newToken());
  const journal = new Journal(plan.secrets);
  const failed = (failure: Pick<SandboxFailure, 'code' | 'message'>): Probe => ({
    ok: false,
    error: connectionErrorOf(failure, journal.traces),
  });
  try {
    const sandbox = await engine.driver.start(
      spec,
      { stage() {}, output: (line) => journal.print(line), refused: (at) => journal.refuse(at) },
      new AbortController().signal,
    );
    const found = await listAt({ url: sandbox.url, token: spec.token }, plan).finally(() =>
      sandbox.stop(),
    );
    return found ?? failed(GONE);
  } catch (error) {
    if (error instanceof SandboxFailure) return failed(error);
    throw error;
  }
}

/** @returns nothing if the sandbox has gone, in which case its keeper knows more of why */
async function listAt(address: Address, plan: TrialPlan): Promise<Probe | undefined> {
  const link = await openLink(address, plan.secrets);
  if (!link) return undefined;
  try {
    const timeoutSeconds = checkTimeout(plan.timeoutSeconds);
    return await readOffer(link.credential, 'http', { timeoutSeconds, everything: true });
  } catch (failure) {
    if (!(failure instanceof UpstreamFailure)) throw failure;
    return failure.kind === 'unreachable' ? undefined : failedBy(failure);
  } finally {
    link.close();
  }
}

function trialPlanOf(
  target: PackageWithSecrets,
  { allows, timeoutSeconds }: TrialOptions,
): TrialPlan {
  return { ...planOf(target, allows), timeoutSeconds };
}

export function openTrialPlan(vault: Vault, key: string, sealed: string): TrialPlan {
  return JSON.parse(vault.openText(sealed, key)) as TrialPlan;
}

export function trialSpec(plan: TrialPlan, { limits }: Engine, token: string): SandboxSpec {
  const { program, egress, capabilities, timeoutSeconds } = plan;
  const startTimeoutMs = Math.min(timeoutSeconds, MAX_START_SECONDS) * 1000;
  return {
    name: 'test',
    program,
    egress,
    capabilities,
    token,
    limits: { ...limits, startTimeoutMs },
    temporary: true,
  };
}
