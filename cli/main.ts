import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { InvalidFile } from '../core/config/findings.ts';
import { Problem, StartupError } from '../core/problem.ts';
import { print } from './commands/print.ts';
import { announce, cacheFolder, SetupError } from './launcher/shell.js';
import { program } from './program.ts';

// Stripping types and compiling take a quick command longer than its work does.
enableCompileCache(join(cacheFolder, 'compiled'));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof Problem || error instanceof StartupError || error instanceof SetupError))
    throw error;
  if (error instanceof InvalidFile) print(error.errors, process.stderr);
  announce(error.message);
  process.exitCode = 1;
}
// Once output has drained; a worker that cannot reach Temporal would keep the process alive.
process.stderr.write('', () => process.stdout.write('', () => process.exit()));
