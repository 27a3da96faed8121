// The contributors' commands: `npm test`, `npm run lint` and the like.
import { join } from 'node:path';
import { provideChromium } from './chromium.js';
import { exitWith, handOver } from './hand-over.js';
import { packageProgram, prepareBuild, preparePackages } from './prepare.js';
import { provideRe2 } from './re2.js';
import { announce, projectRoot, SetupError } from './shell.js';

/** @typedef {{ program: string, args: string[], folder?: string }} Command */
/** @typedef {(node: string, args: string[]) => Command[]} Task */

const SOURCE_FOLDERS = ['activities', 'api', 'cli', 'console/src', 'core', 'runner', 'workflows'];

/** Tests that would take `npm test` past ten minutes. Each suite has a command of its own. */
const SLOW_SUITES = {
  chaos: 'test/chaos/*.test.ts',
  clients: 'test/{clients,conformance}/*.test.ts',
  console: 'test/{console/*,*/console}.test.ts',
  deploy: 'test/deploy/*.test.ts',
  docs: 'test/docs/*.test.ts',
};

/** @type {(name: string, ...args: string[]) => Command} */
const tool = (name, ...args) => ({ program: packageProgram(name), args });

/** @type {(command: Command) => Command} */
const inConsole = (command) => ({ ...command, folder: 'console' });

/** @param {string} node */
function prepareToRun(node) {
  process.env.SLUICE_OFFLINE = '1';
  provideRe2(node);
  prepareBuild(node);
  process.env.SLUICE_TEST_BROWSER = provideChromium();
}

/** @type {(files: string) => Task} */
const slowSuite = (files) => (node, args) => {
  prepareToRun(node);
  process.env.SLUICE_TEST_FILES = files;
  return [tool('vitest', 'run', ...args)];
};

/** @type {Record<string, Task>} */
const tasks = {
  test(node, args) {
    prepareToRun(node);
    const commands = Object.keys(SLOW_SUITES).map((suite) => `npm run test:${suite}`);
    announce(`Skipped as slow: ${commands.join(', ')}.`);
    const exclusions = Object.values(SLOW_SUITES).map((files) => `--exclude=${files}`);
    return [tool('vitest', 'run', ...exclusions, ...args)];
  },
  ...Object.fromEntries(
    Object.entries(SLOW_SUITES).map(([suite, files]) => [`test:${suite}`, slowSuite(files)]),
  ),
  bench(node, args) {
    prepareToRun(node);
    return [{ program: node, args: ['test/bench/main.ts', ...args] }];
  },
  pack(node) {
    prepareBuild(node);
    return [{ program: node, args: ['--no-warnings', 'cli/pack.ts'] }];
  },
  lint: () => [
    inConsole(tool('svelte-kit', 'sync')),
    tool('prettier', '--check', '.'),
    tool('oxlint', '--type-aware', '--deny-warnings'),
    tool('depcruise', ...SOURCE_FOLDERS),
    tool('knip', '--no-progress'),
  ],
  typecheck: () => [
    tool('tsc'),
    inConsole(tool('svelte-kit', 'sync')),
    inConsole(tool('svelte-check', '--fail-on-warnings')),
  ],
  format: () => [tool('prettier', '--write', '--log-level=warn', '.')],
};

await exitWith(async () => {
  const [name = '', ...taskArgs] = process.argv.slice(2);
  const task = tasks[name];
  if (!task) throw new SetupError(`There is no task "${name}".`);
  for (const { program, args, folder = '.' } of task(preparePackages(), taskArgs)) {
    const code = await handOver(program, args, { cwd: join(projectRoot, folder) });
    if (code !== 0) return code;
  }
  return 0;
});
