import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hashTool } from '../../core/tools/hash.ts';

let folder;
let written = 0;

/** Saves an organization's file, given as text, bytes or an object. @returns its path */
export function saveFile(contents) {
  if (!folder) {
    folder = mkdtempSync(join(tmpdir(), 'sluice-config-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  }
  const path = join(folder, `organization-${++written}.yaml`);
  const isWritten = typeof contents === 'string' || Buffer.isBuffer(contents);
  writeFileSync(path, isWritten ? contents : stringify(contents));
  return path;
}

/** The entry that declares one of `startUpstream`'s tools. */
export function declared({ run: _run, ...definition }, fields) {
  return {
    name: definition.name,
    classification: definition.annotations?.readOnlyHint ? 'data' : 'action',
    schemaHash: hashTool(definition),
    ...fields,
  };
}

/** Runs `config:apply`, and throws unless it succeeds. @returns what it printed */
export async function applyConfig(sluice, contents, env) {
  const { code, stdout, stderr } = await sluice.command(['config:apply', saveFile(contents)], env);
  if (code !== 0) throw new Error(`config:apply exited with ${code}: ${stderr}`);
  return stdout;
}
