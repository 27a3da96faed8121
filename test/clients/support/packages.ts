// Other people's programs, pinned. They are installed on first use into the user's cache folder,
// since they are large and no part of Sluice.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaPackage } from '../../../cli/launcher/conda.js';
import { withLock } from '../../../cli/launcher/lock.js';
import { cacheFolder, findOnPath, runStep } from '../../../cli/launcher/shell.js';

export const VERSIONS = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@modelcontextprotocol/inspector': '2.19.0',
  '@modelcontextprotocol/server-everything': '2026.8.31',
  '@modelcontextprotocol/server-filesystem': '2026.8.31',
  '@modelcontextprotocol/server-memory': '2026.8.31',
  '@modelcontextprotocol/server-sequential-thinking': '2026.8.31',
  '@openai/codex': '0.177.4',
  fastmcp: '4.2.12',
  mcp: '2.4.1',
  'mcp-hub': '4.2.1',
  'mcp-server-time': '2026.10.19',
  'openai-agents': '0.30.0',
};

function installOnce(name, install) {
  const parent = join(cacheFolder, 'test-packages');
  const folder = join(parent, `${name.replace('/', '+')}-${VERSIONS[name]}`);
  const completeMark = join(folder, '.complete');
  mkdirSync(parent, { recursive: true });
  withLock(`${folder}.lock`, () => {
    if (existsSync(completeMark)) return;
    rmSync(folder, { recursive: true, force: true });
    install(folder, (program, ...args) =>
      runStep(`Installing ${name} ${VERSIONS[name]}`, program, args, { cwd: parent }),
    );
    writeFileSync(completeMark, '');
  });
  return folder;
}

/** @returns the folder of the package's programs */
export function npmPackage(name) {
  const installed = installOnce(name, (folder, run) =>
    run('npm', 'install', '--no-audit', `--prefix=${folder}`, `${name}@${VERSIONS[name]}`),
  );
  return join(installed, 'node_modules', '.bin');
}

/** @returns the folder of the package's programs, with its `python` */
export function pythonPackage(name) {
  const installed = installOnce(name, (folder, run) => {
    const uv = fromConda('uv', '0.12.21', 'uv');
    const python = fromConda('python', '3.13', 'python3');
    if (!uv || !python) throw new Error('These tests need uv and python3, or micromamba.');
    run(uv, 'venv', `--python=${python}`, folder);
    run(uv, 'pip', 'install', `--python=${folder}`, `${name}==${VERSIONS[name]}`);
  });
  return join(installed, 'bin');
}

/** Without micromamba, from the PATH. */
export function fromConda(name, version, program) {
  const prefix = condaPackage(name, version);
  return prefix ? join(prefix, 'bin', program) : findOnPath(program);
}
