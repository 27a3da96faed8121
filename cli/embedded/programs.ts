import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { StartupError } from '../../core/problem.ts';
import { condaPackage } from '../launcher/conda.js';
import { announce, cacheFolder, findOnPath } from '../launcher/shell.js';
import type { Settings } from '../settings.ts';

const MONGODB_VERSION = '8.0.23';
const TEMPORAL_CLI_VERSION = '1.7.0';

interface Program {
  name: string;
  setting: 'SLUICE_MONGOD_PATH' | 'SLUICE_TEMPORAL_PATH';
  conda: [name: string, version: string];
  /** Fetches the makers' own build into the cache, or finds it there. */
  download(): Promise<string>;
}

export const MONGOD: Program = {
  name: 'mongod',
  setting: 'SLUICE_MONGOD_PATH',
  conda: ['mongodb', MONGODB_VERSION],
  async download() {
    const { MongoBinary } = await import('mongodb-memory-server-core');
    return MongoBinary.getPath({ version: MONGODB_VERSION, downloadDir: cacheFolder });
  },
};

export const TEMPORAL: Program = {
  name: 'temporal',
  setting: 'SLUICE_TEMPORAL_PATH',
  conda: ['temporalio-cli', TEMPORAL_CLI_VERSION],
  async download() {
    const version = `v${TEMPORAL_CLI_VERSION}`;
    const path = join(cacheFolder, `temporal-${version}`);
    if (existsSync(path)) return path;
    // The SDK downloads the program only on the way to running it.
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', version, downloadDir: cacheFolder } as const;
    await (await TestWorkflowEnvironment.createLocal({ server: { executable } })).teardown();
    return path;
  },
};

export async function provideProgram(program: Program, settings: Settings): Promise<string> {
  const { name, setting } = program;
  const named = settings[setting];
  if (named && !existsSync(named))
    throw new StartupError(`${setting} names ${named}, and there is no such file.`);
  const found = named ?? findOnPath(name);
  if (found) return found;

  const prefix = condaPackage(...program.conda);
  if (prefix) return join(prefix, 'bin', name);
  announce(`Looking for ${name} in the cache, or downloading it from its makers…`);
  mkdirSync(cacheFolder, { recursive: true });
  return program.download().catch((error: Error) => {
    throw new StartupError(
      `Sluice needs ${name} and could not download it (${error.message.split('\n')[0]}): install it or micromamba, or set ${setting}.`,
    );
  });
}
