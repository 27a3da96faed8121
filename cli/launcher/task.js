// The contributors' commands: `npm test`, `npm run lint` and the like.
import { join } from 'node:path';
import { provideChromium } from './chromium.js';
import { exitWith, handOver } from './hand-over.js';
import { packageProgram, prepareBuild, preparePackages } from './prepare.js';
import { projectRoot, SetupError } from './shell.js';

/** @typedef {{ program: string, args: string[], folder?: string }} Command */

const SOURCE_FOLDERS = ['activities', 'api', 'cli', 'console/src', 'core', 'runner', 'workflows'];

/** @type {(name: string, ...args: string[]) => Command} */
const tool = (name, ...args) => ({ program: packageProgram(name), args });

/** @type {(command: Command) => Command} */
const inConsole = (command) => ({ ...command, folder: 'console' });

/** @param {string} node */
function prepareToRun(node) {
  process.env.SLUICE_OFFLINE = '1';
  prepareBuild(node);
  process.env.SLUICE_TEST_BROWSER = provideChromium();
}

/** @type {Record<string, (node: string, args: string[]) => Command[]>} */
const tasks = {
  test(node, args) {
    prepareToRun(node);
    return [tool('vitest', 'run', ...args)];
  },
  bench(node, args) {
    prepareToRun(node);
    return [{ program: node, args: ['test/bench/main.ts', ...args] }];
  },
  lint: () => [
    inConsole(tool('svelte-kit', 'sync')),
    tool('prettier', '--check', '.'),
    tool('oxlint', '--type-aware', '--deny-warnings'),
    tool('depcruise', ...SOURCE_FOLDERS),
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
