import { hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { Problem } from '../problem.ts';
import { checkEnvironment, type Environment } from './environment.ts';
import { findErrors } from './errors.ts';
import type { Findings } from './findings.ts';
import { Place } from './place.ts';
import type { Declared } from './schema.ts';
import { serverOf, UNREVEALED } from './server.ts';
import { checkShape } from './shape.ts';
import { findWarnings } from './warnings.ts';
import { readYaml } from './yaml.ts';

const MAX_BYTES = 8 * 1024 * 1024;

/** An organization's file that has no errors of its own. */
export interface OrganizationFile {
  name: string;
  /** As `sha256sum` gives it, to tell which commit is running. */
  sha256: string;
  declared: Declared;
  findings: Findings;
  environment: Environment;
}

/**
 * @param environment left out, `env/` secrets are not looked for
 * @throws `InvalidFile`, with every error
 */
export async function readOrganizationFile(
  name: string,
  environment?: Environment,
): Promise<OrganizationFile> {
  const bytes = await readBounded(name);
  const yaml = readYaml(name, decode(name, bytes));
  const { findings } = yaml;
  const { declared, remains, explains } = checkShape(yaml);
  const top = new Place(findings, explains);
  findErrors(remains, top);
  if (environment) checkEnvironment(remains, environment, top);
  if (!declared) throw findings.refusal();
  findings.throwIfInvalid();

  for (const [connector, place] of top.at('connectors').items(declared.connectors))
    place.attempt(() => serverOf(connector, UNREVEALED));
  findings.throwIfInvalid();
  findWarnings(declared, top);
  return {
    name,
    sha256: hash('sha256', bytes),
    declared,
    findings,
    environment: environment ?? {},
  };
}

async function readBounded(name: string): Promise<Buffer> {
  const bytes = await buffer(createReadStream(name, { end: MAX_BYTES })).catch(
    ({ code }: NodeJS.ErrnoException) => {
      const cause = code === 'ENOENT' ? 'does not exist' : `cannot be read (${code})`;
      throw Problem.invalid(`${name} ${cause}; check the path.`);
    },
  );
  if (bytes.length > MAX_BYTES)
    throw Problem.invalid(`${name} is over the limit of 8 MiB; use anchors for what repeats.`);
  return bytes;
}

function decode(name: string, bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replaceAll(/\r\n?/g, '\n');
  } catch {
    throw Problem.invalid(`${name} is not UTF-8 text; save it as UTF-8.`);
  }
}
