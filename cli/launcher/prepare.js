import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { provideNode } from './node.js';
import { projectRoot, runStep } from './shell.js';
import { whenChanged } from './stamp.js';

/** Inside someone's `npm install --global` or `npm pack --dry-run`, npm inherits those flags. */
const OWN_INSTALL = ['--global=false', '--dry-run=false'];

/** @param {string} name */
export function packageProgram(name) {
  return join(projectRoot, 'node_modules', '.bin', name);
}

/** @returns {string} the Node to run Sluice with */
export function preparePackages() {
  const node = provideNode();
  // npm runs `prepare` at the end of its own install, and before it packs a git URL.
  const npmHasInstalled = ['install', 'ci'].includes(process.env.npm_command ?? '');
  if (npmHasInstalled && existsSync(packageProgram('vite'))) return node;
  whenChanged('node_modules/.sluice-stamp', ['package-lock.json'], () =>
    runStep('Installing packages', 'npm', [
      'ci',
      '--ignore-scripts',
      '--include=dev',
      ...OWN_INSTALL,
    ]),
  );
  return node;
}

/** @param {string} node */
export function prepareBuild(node) {
  whenChanged('build/workflows.stamp', ['package-lock.json', 'workflows'], () =>
    runStep('Bundling the workflows', node, ['cli/bundle-workflows.ts']),
  );
  whenChanged('build/console.stamp', ['package-lock.json', 'console', 'core/json'], () =>
    runStep('Building the console', packageProgram('vite'), ['build'], {
      cwd: join(projectRoot, 'console'),
    }),
  );
}
