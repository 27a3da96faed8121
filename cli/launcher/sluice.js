#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exitWith, handOver } from './hand-over.js';
import { NODE_FLAGS, provideNode } from './node.js';
import { prepareBuild, preparePackages } from './prepare.js';
import { provideRe2 } from './re2.js';
import { packageFolder, projectRoot, SetupError } from './shell.js';

const source = join(projectRoot, 'cli', 'main.ts');
/** An installed package has no source, and comes with its packages and its build. */
const isCheckout = existsSync(source);

await exitWith(() => {
  const main = isCheckout ? source : join(packageFolder, 'cli', 'main.js');
  if (!existsSync(main)) {
    throw new SetupError(
      'This copy was never built: install it from git again, without --ignore-scripts.',
    );
  }
  const node = isCheckout ? preparePackages() : provideNode();
  provideRe2(node);
  if (isCheckout) prepareBuild(node);
  return handOver(node, [...NODE_FLAGS, main, ...process.argv.slice(2)], {
    // npm runs scripts in the package's folder, but a typed path is relative to the user's.
    cwd: process.env.npm_lifecycle_event === 'start' ? process.env.INIT_CWD : undefined,
    // The channel closes if the launcher is killed outright, which tells Sluice to stop too.
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
  });
});
