import { randomBytes } from 'node:crypto';
import { type OrganizationFile, readOrganizationFile } from '../../core/config/file.ts';
import { type Rehearsal, rehearse } from '../../core/config/preflight.ts';
import { replay } from '../../core/config/replay.ts';
import { Snapshot } from '../../core/organization/snapshot.ts';
import { Outbound } from '../../core/outbound/outbound.ts';
import { Problem } from '../../core/problem.ts';
import { tryOnWorker } from '../../core/sandbox/trial.ts';
import { Vault } from '../../core/vault/vault.ts';
import { counted } from '../../core/words.ts';
import { besideRunningSluice, NotRunning } from '../beside.ts';
import { tryWithoutSluice } from '../sandboxes.ts';
import { readSettings } from '../settings.ts';
import { changeLines, discoveryReport } from './config-report.ts';
import { print } from './print.ts';
import { replayLines } from './replay-report.ts';

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };

export async function preflight(
  name: string,
  { against, strict }: { against?: string; strict?: boolean },
): Promise<void> {
  const since = against === undefined ? undefined : startOf(against);
  const file = await readOrganizationFile(name, process.env);

  const warnings = await besideRunningSluice(async (services) => {
    const rehearsal = await rehearse(file, {
      ...services,
      snapshot: services.organization.snapshot,
      tryLocal: (target, options) => tryOnWorker(services, target, options),
    });
    const found = report(file, rehearsal);
    if (since) print(replayLines(await replay(services, rehearsal.outcome, since), `${against}`));
    return found;
  }).catch(async (error: unknown) => {
    if (!(error instanceof NotRunning) || since) throw error;
    print(['No Sluice is running with these settings, so the file is held against an empty one.']);
    return report(file, await rehearseAlone(file));
  });

  print([`Preflight of ${name} ended with ${counted(warnings, 'warning')}. Nothing was changed.`]);
  if (strict && warnings > 0) process.exitCode = 1;
}

function startOf(period: string): Date {
  const [, amount, unit = ''] = /^([1-9]\d{0,3})([mhd])$/.exec(period) ?? [];
  const unitMs = UNIT_MS[unit];
  if (!unitMs)
    throw Problem.invalid('--against takes days, hours or minutes, as in 7d, 12h or 30m.');
  return new Date(Date.now() - Number(amount) * unitMs);
}

async function rehearseAlone(file: OrganizationFile): Promise<Rehearsal> {
  const settings = readSettings(process.env);
  const outbound = new Outbound(settings.SLUICE_TRUSTED_NETWORKS);
  try {
    await using trials = await tryWithoutSluice(settings, outbound);
    return await rehearse(file, {
      snapshot: new Snapshot(),
      vault: new Vault(randomBytes(32)),
      outbound,
      tryLocal: trials.tryLocal,
    });
  } finally {
    await outbound.close();
  }
}

/** @returns how many warnings it printed */
function report(file: OrganizationFile, { changes, warnings, probes, outcome }: Rehearsal): number {
  const reports = [...probes].map(([name, probe]) => discoveryReport(outcome, name, probe));
  const all = [...file.findings.warnings, ...warnings, ...reports.flatMap((one) => one.warnings)];
  print([
    changes.length > 0 ? 'An apply would:' : 'An apply would change nothing.',
    ...changeLines(changes),
    ...reports.flatMap(({ lines }) => lines),
    ...all,
  ]);
  return all.length;
}
