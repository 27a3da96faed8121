// The name and version of a local server's package, as npm, Python and Docker write them.
import { valid as validPythonVersion } from '@renovatebot/pep440';
import npa from 'npm-package-arg';
import validNpmVersion from 'semver/functions/valid.js';
import { Problem } from '../problem.ts';
import type { LocalPackage } from './model.ts';

/** Those that install from a package registry. */
export type Runner = Exclude<LocalPackage['runner'], 'image'>;

export interface PackageSpec {
  /** For Python, with its extras: `name[cli]`. */
  name: string;
  /** Null unless the spec names exactly one version. */
  version: string | null;
  /** The range or tag that it asks for instead, such as `^1.2` or `beta`. */
  wanted?: string;
}

const MAX_SPEC_LENGTH = 300;
const PYTHON_SPEC =
  /^([a-z\d](?:[\w.-]*[a-z\d])?(?:\[[\w.,-]+\])?)(?:(?:@|==)([\w.!+-]+)|([<>~!=][\w.,*<>~!=+-]+))?$/i;
const PYTHON_ARCHIVE = /\.(whl|zip|tar\.gz|py)$/i;
const PINNED_IMAGE = /^[a-z\d][\w./:-]{0,254}@sha256:[\da-f]{64}$/;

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
export function pinnedPackage(runner: LocalPackage['runner'], spec: string): string {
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
