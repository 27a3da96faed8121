import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { cacheFolder, runStep } from './shell.js';

/**
 * Gives the re2 package an addon for the Node that will run Sluice, which may not be the one that
 * installed it. A build takes minutes, so it is cached by version, platform and ABI.
 * @param {string} node
 */
export function provideRe2(node) {
  const manifest = createRequire(import.meta.url).resolve('re2/package.json');
  const folder = dirname(manifest);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8'));
  const abi = execFileSync(node, ['--print', 'process.versions.modules'], { encoding: 'utf8' });
  const cached = join(
    cacheFolder,
    `re2-${version}-${process.platform}-${process.arch}-${abi.trim()}.node`,
  );
  const addon = join(folder, 'build', 'Release', 're2.node');

  if (!existsSync(cached)) {
    runStep('Building RE2 (once; up to four minutes)', 'npm', ['run', 'install'], {
      cwd: folder,
      env: buildEnvironment(node),
    });
    copyWhole(addon, cached);
  } else if (!existsSync(addon) || !readFileSync(addon).equals(readFileSync(cached))) {
    copyWhole(cached, addon);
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
