#!/usr/bin/env node
import { join } from 'node:path';
import { exitWith, handOver } from './hand-over.js';
import { prepareBuild, preparePackages } from './prepare.js';
import { projectRoot } from './shell.js';

await exitWith(() => {
  const node = preparePackages();
  prepareBuild(node);
  return handOver(node, [join(projectRoot, 'cli', 'main.ts'), ...process.argv.slice(2)], {
    // npm runs scripts in the package's folder, but a typed path is relative to the user's.
    cwd: process.env.npm_lifecycle_event === 'start' ? process.env.INIT_CWD : undefined,
    // The channel closes if the launcher is killed outright, which tells Sluice to stop too.
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
  });
});
