// Local servers: what makes a package fit to store, with its secrets split off.
import { valid as validPythonVersion } from '@renovatebot/pep440';
import npa from 'npm-package-arg';
import validNpmVersion from 'semver/functions/valid.js';
import type { Trust } from '../outbound/address.ts';
import { Problem } from '../problem.ts';
import type { SecretReference } from '../vault/secrets.ts';
import type { LocalPackage } from './model.ts';
import { takeArgumentSecrets } from './secret-arguments.ts';
import { holdsSecret } from './secret-spans.ts';

/** Those that install from a package registry. */
export type Runner = Exclude<LocalPackage['runner'], 'image'>;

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

export interface PackageSpec {
  /** For Python, with its extras: `name[cli]`. */
  name: string;
  /** Null unless the spec names exactly one version. */
  version: string | null;
  /** The range or tag that it asks for instead, such as `^1.2` or `beta`. */
  wanted?: string;
}

export interface PackageFault {
  /** `index` says which item, for the keys that are lists. */
  key: 'package' | 'entry' | 'args' | 'env' | 'egress';
  index?: number;
  message: string;
}

const MAX_ITEMS = 100;
const MAX_ARGUMENT_LENGTH = 8_192;
const MAX_SPEC_LENGTH = 300;
const PYTHON_SPEC =
  /^([a-z\d](?:[\w.-]*[a-z\d])?(?:\[[\w.,-]+\])?)(?:(?:@|==)([\w.!+-]+)|([<>~!=][\w.,*<>~!=+-]+))?$/i;
const PYTHON_ARCHIVE = /\.(whl|zip|tar\.gz|py)$/i;
const PINNED_IMAGE = /^[a-z\d][\w./:-]{0,254}@sha256:[\da-f]{64}$/;
const ENTRY = /^\w[\w.-]{0,127}$/;
const VARIABLE = /^[A-Za-z_][\w.-]{0,127}$/;
/** Marks a host that no admin vouches for. Before nothing but a port, it is a host's name. */
const PUBLIC_MARK = /^public:(?!\d+$)/i;
const EGRESS =
  /^(?:(?:\*\.)?(?:[a-z\d_-]{1,63}\.){0,20}[a-z\d_-]{1,63}|\[[\da-f:.]{2,45}\])(?::(\d{1,5}))?$/i;

/** @returns nothing for what is not a package of the registry: a path, a URL, a Git repository */
export function parsePackageSpec(runner: Runner, spec: string): PackageSpec | undefined {
  if (spec.length > MAX_SPEC_LENGTH) return undefined;
  return runner === 'npx' ? parseNpmSpec(spec.trim()) : parsePythonSpec(spec);
}

function parseNpmSpec(spec: string): PackageSpec | undefined {
  try {
    const { name, type, registry, fetchSpec } = npa(spec);
    if (!name || !registry || type === 'alias' || name.startsWith('-')) return undefined;
    if (type === 'version') return { name, version: validNpmVersion(fetchSpec, true) };
    return {
      name,
      version: null,
      wanted: fetchSpec === '*' ? undefined : (fetchSpec ?? undefined),
    };
  } catch {
    return undefined;
  }
}

function parsePythonSpec(spec: string): PackageSpec | undefined {
  const tight = spec.trim().replaceAll(/ ?([,@<>~!=[\]]) ?/g, '$1');
  const [, name, version, wanted] = PYTHON_SPEC.exec(tight) ?? [];
  if (!name || PYTHON_ARCHIVE.test(name)) return undefined;
  return { name, version: version && validPythonVersion(version) ? version : null, wanted };
}

export function formatPackage(runner: Runner, name: string, version: string): string {
  return `${name}${runner === 'npx' ? '@' : '=='}${version}`;
}

export function isPinnedImage(image: string): boolean {
  return PINNED_IMAGE.test(image);
}

/** What stays the same from one version to the next. */
export function packageName({
  runner,
  package: spec,
}: Pick<LocalPackage, 'runner' | 'package'>): string {
  return runner === 'image'
    ? spec.replace(/@.*/, '')
    : (parsePackageSpec(runner, spec)?.name ?? spec);
}

/** @throws a `Problem` that says how to pin it. It never repeats a URL, which may hold a token. */
function pinnedPackage(runner: LocalPackage['runner'], spec: string): string {
  if (runner === 'image') {
    if (isPinnedImage(spec.trim())) return spec.trim();
    const message = 'The image is not pinned; give its digest, as in name@sha256:….';
    throw new Problem(400, 'unpinned_package', message);
  }
  const parsed = parsePackageSpec(runner, spec);
  const example = formatPackage(runner, parsed?.name ?? 'name', '1.2.3');
  if (!parsed) {
    throw Problem.invalid(
      `The package must come from the ${runner === 'npx' ? 'npm' : 'Python'} registry, not a path, URL or repository; write it as ${example}.`,
    );
  }
  if (parsed.version === null) {
    throw new Problem(
      400,
      'unpinned_package',
      `The package ${parsed.name} is not pinned; give one exact version, as in ${example}.`,
    );
  }
  return formatPackage(runner, parsed.name, parsed.version);
}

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

function argumentFault(argument: string, index: number, _all: string[]): string | undefined {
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

/** The same entry, held to public addresses. */
export function publicOnly(entry: string): string {
  return `public:${entry}`;
}

export function splitEgressEntry(entry: string): { host: string; trust: Trust } {
  const host = entry.replace(PUBLIC_MARK, '');
  return { host, trust: host === entry ? 'admin' : 'public' };
}

export function isEgressEntry(entry: string): boolean {
  const match = EGRESS.exec(splitEgressEntry(entry).host);
  const port = Number(match?.[1] ?? 443);
  return match !== null && port >= 1 && port <= 65_535;
}

function egressFault(host: string, index: number, _all: string[]): string | undefined {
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
