// Local servers: what makes a package fit to store, with its secrets split off.
import { Problem } from '../problem.ts';
import type { SecretReference } from '../vault/secrets.ts';
import { isEgressEntry } from './egress-entry.ts';
import type { LocalPackage } from './model.ts';
import { pinnedPackage } from './package-spec.ts';
import { takeArgumentSecrets } from './secret-arguments.ts';
import { holdsSecret } from './secret-spans.ts';

export interface LocalPackageForm {
  runner: LocalPackage['runner'];
  package: string;
  entry?: string;
  args: string[];
  /** Values for `{name}` inside `args`. Secrets that stand there as they are get found too. */
  argSecrets?: Record<string, string>;
  /** With `secret` left out, a variable is judged by its name and its value. */
  env: { name: string; value: string; secret?: boolean }[];
  egress: string[];
  idleStopSeconds?: number;
}

export interface PackageWithSecrets {
  stdio: LocalPackage;
  secrets: Map<SecretReference, string>;
}

export interface PackageFault {
  /** `index` says which item, for the keys that are lists. */
  key: 'package' | 'entry' | 'args' | 'env' | 'egress';
  index?: number;
  message: string;
}

const MAX_ITEMS = 100;
const MAX_ARGUMENT_LENGTH = 8_192;
const ENTRY = /^\w[\w.-]{0,127}$/;
const VARIABLE = /^[A-Za-z_][\w.-]{0,127}$/;

export function isVariableName(name: string): boolean {
  return VARIABLE.test(name);
}

/** No sentence holds an argument, which may be a secret. */
export function localPackageFaults(local: {
  runner: LocalPackage['runner'];
  package: string;
  entry?: string;
  args: string[];
  /** The variables' names. */
  env: string[];
  egress: string[];
}): PackageFault[] {
  const faults: PackageFault[] = [];
  try {
    pinnedPackage(local.runner, local.package);
  } catch (error) {
    faults.push({ key: 'package', message: (error as Problem).message });
  }
  if (local.entry !== undefined && local.runner === 'image') {
    faults.push({ key: 'entry', message: 'An image runs its own entry point; remove the entry.' });
  } else if (local.entry !== undefined && !ENTRY.test(local.entry)) {
    const message = "The entry must be the name of one of the package's commands, with no path.";
    faults.push({ key: 'entry', message });
  }
  const lists = { args: argumentFault, env: variableFault, egress: egressFault };
  for (const key of ['args', 'env', 'egress'] as const) {
    if (local[key].length > MAX_ITEMS)
      faults.push({ key, message: `${key} may have at most ${MAX_ITEMS} items; remove some.` });
    for (const [index, item] of local[key].slice(0, MAX_ITEMS).entries()) {
      const message = lists[key](item, index, local[key]);
      if (message) faults.push({ key, index, message });
    }
  }
  return faults;
}

function argumentFault(argument: string, index: number): string | undefined {
  if (argument.length > MAX_ARGUMENT_LENGTH)
    return `Argument ${index + 1} is over the size limit of 8 KiB; shorten it.`;
  return argument.includes('\0')
    ? `Argument ${index + 1} has a NUL character; remove it.`
    : undefined;
}

function variableFault(name: string, index: number, all: string[]): string | undefined {
  if (!isVariableName(name))
    return `The name of variable ${index + 1} has an unsupported character; use letters, digits and "_".`;
  return all.indexOf(name) < index ? `Variable ${name} is given twice; keep one.` : undefined;
}

function egressFault(host: string, index: number): string | undefined {
  if (isEgressEntry(host)) return undefined;
  return `Allowed host ${index + 1} must be written as host, host:port or *.domain, with no scheme or path.`;
}

/** Turns what a person typed into a package to store, with every secret split off for the vault. */
export function readLocalPackageForm(
  connector: string,
  form: LocalPackageForm,
): PackageWithSecrets {
  const pinned = pinnedPackage(form.runner, form.package);
  const faults = localPackageFaults({ ...form, env: form.env.map(({ name }) => name) });
  if (faults.length > 0) throw Problem.invalid(faults.map(({ message }) => message).join(' '));

  const secrets = new Map<SecretReference, string>();
  const keep = (slot: string, value: string): SecretReference => {
    const reference: SecretReference = `secret://${connector}.${slot}`;
    secrets.set(reference, value);
    return reference;
  };
  const taken = takeArgumentSecrets(form.args, form.argSecrets);
  const stdio: LocalPackage = {
    runner: form.runner,
    package: pinned,
    entry: form.entry,
    args: taken.args,
    argSecrets: [...taken.secrets].map(([name, value]) => {
      if (!value) throw Problem.invalid(`The value of {${name}} in the arguments must be entered.`);
      return { name, secret: keep(`arg.${name}`, value) };
    }),
    env: form.env.map(({ name, value, secret }) => {
      if (value.includes('\0'))
        throw Problem.invalid(`The value of variable ${name} has a NUL character; remove it.`);
      if (secret && !value) throw Problem.invalid(`The value of variable ${name} must be entered.`);
      const isSecret = value !== '' && (secret ?? holdsSecret(name, value));
      return isSecret ? { name, secret: keep(`env.${name}`, value) } : { name, value };
    }),
    egress: [...new Set(form.egress.map((host) => host.toLowerCase()))],
    idleStopSeconds: form.idleStopSeconds,
  };
  return { stdio, secrets };
}
