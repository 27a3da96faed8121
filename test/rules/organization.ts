import { randomUUID } from 'node:crypto';
import { mkdtempDisposable, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hashTool } from '../../core/tools/hash.ts';

export const KEY = `key-${randomUUID()}`;

/** A tool of the test server, as a file declares it. */
export function declared({ run: _run, ...tool }, fields) {
  const classification = tool.annotations?.readOnlyHint ? 'data' : 'action';
  return { name: tool.name, classification, schemaHash: hashTool(tool), ...fields };
}

/** An agent of the file that holds `KEY`. */
export function keyedAgent(name, team, fields) {
  const key = { secret: 'env/AGENT_KEY' };
  return { name, team, key, policy: ['*'], approvalWaitSeconds: 0, ...fields };
}

export async function applyOrganization(sluice, organization, env) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'sluice-rules-'));
  const file = join(folder.path, 'organization.yaml');
  await writeFile(file, stringify(organization));
  const { code, stdout, stderr } = await sluice.command(['config:apply', file], {
    AGENT_KEY: KEY,
    ...env,
  });
  if (code !== 0) throw new Error(stdout + stderr);
}
