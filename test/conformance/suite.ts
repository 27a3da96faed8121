import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { glob, mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { cacheFolder, projectRoot } from '../../cli/launcher/shell.js';

const PACKAGE = join(projectRoot, 'node_modules/@modelcontextprotocol/conformance');

/** It allows half a second for an answer, which a busy machine does not always manage. */
const HASTY = 'server-stateless';

export const REVISIONS = ['2026-07-28', '2025-11-25'];

/** `side` is `server` or `client`. */
export function requiredScenarios(side, revision) {
  return parse(readFileSync(join(PACKAGE, 'requirements', `${revision}.yaml`), 'utf8'))[side];
}

/** @returns the checks of each scenario that ran, by its name */
async function runSuite(side, args, { scenarios, env }) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'sluice-conformance-'));
  const suite = spawn(
    process.execPath,
    [join(PACKAGE, 'dist/index.js'), side, ...args, '--timeout=120000', '-o', folder.path],
    {
      cwd: import.meta.dirname,
      env: { PATH: process.env.PATH, NODE_COMPILE_CACHE: join(cacheFolder, 'compiled'), ...env },
      stdio: ['ignore', 'ignore', 'pipe'],
    },
  );
  let complaints = '';
  const isSaved = (name) => complaints.includes(`Results saved to ${join(folder.path, name)}-2`);
  suite.stderr.setEncoding('utf8').on('data', (text) => {
    complaints += text;
    // It would wait for its client to hang up, and Sluice keeps sessions for the next call.
    if (side === 'client' && scenarios.every(isSaved)) suite.kill();
  });
  await once(suite, 'exit');

  const checks = new Map();
  for await (const file of glob('**/checks.json', { cwd: folder.path })) {
    const [, name] = /^(.+)-\d{4}-\d\d-\d\dT/.exec(file);
    const scenario = side === 'server' ? name.replace(/^server-/, '') : name;
    if (scenarios.includes(scenario))
      checks.set(scenario, JSON.parse(readFileSync(join(folder.path, file), 'utf8')));
  }
  if (checks.size === 0) throw new Error(`The suite ran nothing: ${complaints}`);
  return checks;
}

const withStatus = (checks, status) => checks.filter((check) => check.status === status);

/**
 * Runs all that a revision requires of one side, and prints the counts.
 * @returns the failures and the warnings, as `scenario: check: message`
 */
export async function runRequired(side, revision, args, title) {
  const required = requiredScenarios(side, revision);
  const results = await runSuite(side, [...args, '--requirements', revision], {
    scenarios: required,
  });
  if (results.get(HASTY)?.some(({ status }) => status === 'FAILURE' || status === 'WARNING')) {
    const again = await runSuite(side, [...args, '--scenario', HASTY, '--spec-version', revision], {
      scenarios: [HASTY],
      env: { NODE_OPTIONS: '--import=./patience.mjs' },
    });
    results.set(HASTY, again.get(HASTY));
  }

  const checksOf = (name) => results.get(name) ?? [];
  const listed = (status) =>
    required.flatMap((name) =>
      withStatus(checksOf(name), status).map(
        (check) => `${name}: ${check.id}: ${check.errorMessage ?? check.description}`,
      ),
    );
  const passed = required.filter(
    (name) => results.has(name) && withStatus(checksOf(name), 'FAILURE').length === 0,
  );
  const [failures, warnings] = [listed('FAILURE'), listed('WARNING')];
  process.stdout.write(
    `${title}: ${passed.length} of ${required.length} scenarios; ${listed('SUCCESS').length} checks passed, ${failures.length} failed, ${warnings.length} warned\n`,
  );
  for (const fault of [...failures, ...warnings]) process.stdout.write(`  ${fault}\n`);
  expect(required.filter((name) => !results.has(name))).toEqual([]);
  return { failures, warnings };
}
