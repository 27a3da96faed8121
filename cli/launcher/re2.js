import { execFileSync, spawnSync } from 'node:child_process';
import { accessSync, constants, cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cacheFolder, runStep, SetupError } from './shell.js';

/**
 * Gives the re2 package an addon for the Node that will run Sluice, which may not be the one that
 * installed it. A build takes minutes, so it is cached by version, platform and ABI.
 * @param {string} node
 */
export function provideRe2(node) {
  const manifest = createRequire(import.meta.url).resolve('re2/package.json');
  const folder = dirname(manifest);
  const addon = join(folder, 'build', 'Release', 're2.node');
  if (spawnSync(node, ['--eval', 'require(process.argv[1])', addon]).status === 0) return;

  requireWritable(folder);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8'));
  const abi = execFileSync(node, ['--print', 'process.versions.modules'], { encoding: 'utf8' });
  const cached = join(
    cacheFolder,
    `re2-${version}-${process.platform}-${process.arch}-${abi.trim()}.node`,
  );
  if (existsSync(cached)) return copyWhole(cached, addon);
  runStep('Building RE2 (once; up to four minutes)', 'npm', ['run', 'install'], {
    cwd: folder,
    env: buildEnvironment(node),
  });
  copyWhole(addon, cached);
}

/** @param {string} folder */
function requireWritable(folder) {
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    throw new SetupError(
      `Sluice has to build RE2 in ${folder} and may not write there: run "sluice --version" once as the user who installed it.`,
    );
  }
}

/** @param {string} node */
function buildEnvironment(node) {
  const prefix = dirname(dirname(node));
  const include = join(prefix, 'include');
  const hasHeaders = existsSync(join(include, 'node', 'node.h'));
  return {
    ...(hasHeaders && { npm_config_nodedir: prefix, CPLUS_INCLUDE_PATH: include }),
    ...(process.env.SLUICE_OFFLINE === '1' && { RE2_DOWNLOAD_FORCE_BUILD: '1' }),
  };
}

/**
 * An interrupted copy must not pass for a finished one.
 * @param {string} from
 * @param {string} to
 */
function copyWhole(from, to) {
  const partial = `${to}.${process.pid}`;
  cpSync(from, partial);
  renameSync(partial, to);
}
