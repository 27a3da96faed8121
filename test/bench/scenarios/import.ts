import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runSluice, startSluice } from '../../support/sluice.ts';
import { startUpstream } from '../../support/upstream.ts';
import { median, printTable, seededRandom, seededText, timeEach } from '../scenario.ts';

function configOf(size, url, random, { remoteOnly = false } = {}) {
  const word = () => seededText(12, random).replaceAll(' ', 'a');
  const kinds = [
    () => ({ url: `${url}?team=${word()}`, headers: { Authorization: `Bearer ${word()}` } }),
    () => ({ command: 'cmd', args: ['/c', 'npx', '-y', `${word()}@1.2.3`, '--token', word()] }),
    () => ({ command: 'uvx', args: [`${word()}==1.0`], env: { NOTE: seededText(400, random) } }),
  ];
  const entries = Array.from({ length: size }, (_, index) => [
    word(),
    kinds[remoteOnly ? 0 : index % 3](),
  ]);
  return JSON.stringify({ mcpServers: Object.fromEntries(entries) }, null, 2);
}

export default async function importing() {
  await using stack = new AsyncDisposableStack();
  const sluice = stack.use(await startSluice());
  const upstream = stack.use(await startUpstream());
  const folder = mkdtempSync(join(tmpdir(), 'sluice-bench-'));
  stack.defer(() => rmSync(folder, { recursive: true }));
  const random = seededRandom();

  const rows = [];
  for (const size of [10, 1_000]) {
    const text = configOf(size, upstream.url, random);
    const file = join(folder, 'mcp.json');
    writeFileSync(file, text);
    const byApi = await timeEach(5, async () => {
      const { entries } = await sluice.admin.post('/api/connectors/import/preview', { text });
      assert.equal(entries.filter(({ connector }) => connector).length, size);
    });
    const byCommand = await timeEach(3, async () => {
      const { stdout } = await runSluice(['import', file, '--json']);
      assert.equal(JSON.parse(stdout).entries.length, size);
    });
    // A local server would be installed from a real registry.
    const remote = configOf(size, upstream.url, random, { remoteOnly: true });
    const [applied] = await timeEach(1, async () => {
      const body = { text: remote, accept_risk: true };
      const { results } = await sluice.admin.post('/api/connectors/import', body);
      assert.equal(results.filter(({ connector }) => connector).length, size);
    });
    rows.push({
      entries: size,
      'preview, API (ms)': median(byApi),
      'preview, command (ms)': median(byCommand),
      'import of remote servers, API (ms)': applied,
    });
  }
  printTable('Import', rows);
}
