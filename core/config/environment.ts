// The `env/NAME` secrets of a file, which whoever applies it reads from their own environment.
import type { Place } from './place.ts';
import type { Declared } from './schema.ts';
import type { Remains } from './shape.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

const SCHEME = 'env/';
/** Only a fast hash of a key is stored, so a short one could be found by trying. */
const MIN_KEY_LENGTH = 16;

export function isEnvironmentReference(reference: string): boolean {
  return reference.startsWith(SCHEME);
}

/** A value read from a mounted file often ends in a line break. */
export function environmentValue(environment: Environment, reference: string): string {
  const name = reference.slice(SCHEME.length);
  return (Object.hasOwn(environment, name) && environment[name]?.trim()) || '';
}

export function checkEnvironment(
  file: Remains<Declared>,
  environment: Environment,
  top: Place,
): void {
  for (const section of ['connectors', 'agents', 'models'] as const) {
    for (const [reference, place] of top.at(section).references(file[section])) {
      if (!isEnvironmentReference(reference)) continue;
      const value = environmentValue(environment, reference);
      if (value === '') {
        const name = reference.slice(SCHEME.length);
        place.error(`${reference} is missing; set the variable ${name} to a nonempty value.`);
      } else if (section === 'agents' && (value.length < MIN_KEY_LENGTH || /[^!-~]/.test(value))) {
        place.error(
          `${reference} is not fit to be a key; use ${MIN_KEY_LENGTH} or more random ASCII characters, with no spaces.`,
        );
      }
    }
  }
}
