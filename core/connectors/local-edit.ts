import { canonicalJson } from '../json/canonical.ts';
import { planOf } from '../sandbox/plan.ts';
import { type LocalPackageForm, type PackageWithSecrets, readLocalPackageForm } from './local.ts';
import { packageName } from './package-spec.ts';

/** What is left out stays as it is, and null removes. */
export interface LocalEdit extends Partial<
  Pick<LocalPackageForm, 'runner' | 'package' | 'args' | 'egress'>
> {
  entry?: string | null;
  env?: { name: string; value?: string; secret?: boolean }[];
  idleStopSeconds?: number | null;
}

interface Edited extends PackageWithSecrets {
  /** Whether it is other code that runs, whose tools are not known yet. */
  moves: boolean;
  restarts: boolean;
}

/** Stored secrets follow to another version, but not to another package. */
export function readLocalEdit(
  connector: string,
  before: PackageWithSecrets,
  edit: LocalEdit,
): Edited {
  const { stdio: stored } = before;
  const { runner = stored.runner, package: spec = stored.package, args = stored.args } = edit;
  const { entry = stored.entry, idleStopSeconds = stored.idleStopSeconds } = edit;
  const isSamePackage =
    runner === stored.runner && packageName({ runner, package: spec }) === packageName(stored);
  const kept = isSamePackage ? before.secrets : new Map<string, string>();

  const env: NonNullable<LocalEdit['env']> =
    edit.env ??
    stored.env.map((each) => ('secret' in each ? { name: each.name } : { ...each, secret: false }));
  const after = readLocalPackageForm(connector, {
    runner,
    package: spec,
    entry: entry || undefined,
    args,
    argSecrets: Object.fromEntries(
      stored.argSecrets
        .filter(({ name }) => args.some((argument) => argument.includes(`{${name}}`)))
        .map(({ name, secret }) => [name, kept.get(secret) ?? '']),
    ),
    env: env.map(({ name, value = '', secret }) => {
      const was = stored.env.find((each) => each.name === name);
      // A program that sends back what it read sends the reference.
      const keeps =
        was && 'secret' in was && (value === was.secret || (!value && secret !== false));
      return keeps
        ? { name, value: kept.get(was.secret) ?? '', secret: true }
        : { name, value, secret };
    }),
    egress: edit.egress ?? stored.egress,
    idleStopSeconds: idleStopSeconds ?? undefined,
  });
  const { stdio } = after;
  return {
    ...after,
    moves: !isSamePackage || stdio.package !== stored.package || stdio.entry !== stored.entry,
    restarts: canonicalJson(planOf(after)) !== canonicalJson(planOf(before)),
  };
}
