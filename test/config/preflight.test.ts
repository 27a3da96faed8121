import { afterAll, beforeAll, expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { declared, saveFile } from '../support/config.ts';
import { runSluice, startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream } from '../support/upstream.ts';

const env = { KEY: 'helpdesk-key-0123456789', TOKEN: 'token-from-the-file' };
const names = ['dropped', 'guarded', 'dearer', 'unpriced', 'same', 'opened'];
const tools = [...names.map((name) => readTool(name)), actionTool('waived')];
let crm;

beforeAll(async () => (crm = await startUpstream({ tools })));
afterAll(() => crm.stop());

const organization = (fieldsByTool, team) => ({
  connectors: [
    {
      id: 'crm',
      url: crm.url,
      token: { secret: 'env/TOKEN' },
      tools: tools
        .filter(({ name }) => fieldsByTool[name] !== null)
        .map((tool) => declared(tool, { costPerCallMicros: 0, ...fieldsByTool[tool.name] })),
    },
  ],
  teams: [{ id: 'support', allowance: ['connector:crm'], ...team }],
  agents: [
    {
      name: 'helpdesk',
      team: 'support',
      key: { secret: 'env/KEY' },
      policy: ['*'],
      approvalWaitSeconds: 0,
    },
  ],
});

test('with no Sluice running, preflight reaches each connector and prints drift', async () => {
  const stale = `sha256:${'1'.repeat(64)}`;
  const file = organization({
    same: { schemaHash: stale },
    opened: null,
    dropped: { name: 'gone' },
  });
  file.connectors.push({ id: 'dead', url: 'http://127.0.0.1:1/mcp' });
  const path = saveFile(file);
  const { code, stdout } = await runSluice(['preflight', path, '--strict'], {
    ...env,
    SLUICE_DATA_DIR: `${path}.data`,
  });

  expect(stdout).toContain(
    'crm: discovered 7 tools (4 matched, 2 undeclared, 1 drift, 1 missing).',
  );
  expect(stdout).toContain(
    `crm/same has schema drift: declared ${stale}, discovered ${declared(tools[4]).schemaHash}.`,
  );
  expect(stdout).toContain('Connector dead failed (unreachable).');
  expect(stdout).toContain('ended with 3 warnings');
  expect(code).toBe(1);
  expect(crm.requests.at(-1).headers.authorization).toBe(`Bearer ${env.TOKEN}`);
  expect(crm.calls).toEqual([]);
});

test('--against tells how recorded calls would end now, and changes nothing', async () => {
  const running = organization({ opened: null, dearer: { costPerCallMicros: 10 } });
  await using sluice = await startSluice({ env: { ...env, SLUICE_CONFIG: saveFile(running) } });
  const helpdesk = wireClient(sluice, env.KEY);
  await expect.poll(() => helpdesk.toolNames()).toContain('crm__same');
  const made = { dropped: 3, guarded: 2, dearer: 5, unpriced: 1, same: 4, opened: 2, waived: 1 };
  for (const [name, times] of Object.entries(made))
    for (let call = 0; call < times; call++) await helpdesk.call(`crm__${name}`);
  await sluice.withDatabase(async (database) => {
    const records = database.collection('requests');
    const at = new Date(Date.now() - 8 * 86_400_000);
    const _id = at.getTime().toString(16).padStart(12, '0').padEnd(24, '0');
    await records.insertOne({
      ...(await records.findOne({ resource: 'tool:crm/dropped' })),
      _id,
      at,
    });
  });
  const before = {
    dispatched: crm.calls.length,
    ...(await sluice.admin.get('/api/config/status')),
  };

  const next = organization(
    {
      dropped: null,
      guarded: { approval: 'required' },
      dearer: { costPerCallMicros: 30 },
      unpriced: { costPerCallMicros: undefined },
      waived: { approval: 'none' },
      same: { schemaHash: `sha256:${'0'.repeat(64)}` },
    },
    { spendCap: { micros: 100, per: 'month' } },
  );
  const { code, stdout } = await sluice.command(['preflight', saveFile(next), '--against', '7d']);
  expect(code).toBe(0);
  expect(stdout).toContain('remove tool crm/dropped');
  expect(stdout.replaceAll(/ +/g, ' '))
    .toContain(`Held 18 calls of the last 7d against the file, dispatching nothing.
Would now be refused:
 helpdesk tool:crm/dearer 2 calls over the spend cap of team support
 helpdesk tool:crm/dropped 3 calls the tool is not declared
 helpdesk tool:crm/same 4 calls the tool changed after it was approved
 helpdesk tool:crm/unpriced 1 call no price, under a spend cap
Would now be paused for approval:
 helpdesk tool:crm/guarded 2 calls was allowed
Would be newly allowed:
 helpdesk tool:crm/opened 2 calls was refused
 helpdesk tool:crm/waived 1 call no longer waits for approval
Would cost otherwise, in micros:
 helpdesk tool:crm/dearer 50 → 90
`);
  const same = await sluice.command(['preflight', sluice.env.SLUICE_CONFIG, '--against', '7d']);
  expect(same.stdout).toMatch(/Held 18 calls.*\nEvery one would end as it did.\n\n/);
  expect(crm.calls).toHaveLength(before.dispatched);
  expect(await sluice.admin.get('/api/config/status')).toMatchObject({ revision: before.revision });
});

test('--against replays the limits and the rules that the file changes', async () => {
  const rule = (id, action, regex, applies) => ({ id, action, applies, match: { regex } });
  const perHour = (calls) => ({ rateLimit: { calls, perSeconds: 3_600 } });
  const kept = rule('kept', 'block', 'never');
  const running = organization({
    opened: perHour(1),
    same: perHour(1),
    dropped: { rules: [kept, rule('lifted', 'block', 'export')] },
    unpriced: {
      rules: [rule('narrowed', 'block', 'wi?de'), rule('pins', 'redact', 'pin', 'results')],
    },
  });
  await using sluice = await startSluice({ env: { ...env, SLUICE_CONFIG: saveFile(running) } });
  const helpdesk = wireClient(sluice, env.KEY);
  await expect.poll(() => helpdesk.toolNames()).toContain('crm__same');
  await helpdesk.call('crm__guarded', { text: 'refund' });
  await sluice.admin.put('/api/capture', { enabled: true });
  for (const text of ['refund', 'card 4111', 'plain'])
    await helpdesk.call('crm__guarded', { text });
  for (const text of ['export', 'never']) await helpdesk.call('crm__dropped', { text });
  for (const text of ['wide', 'pin']) await helpdesk.call('crm__unpriced', { text });
  for (const name of ['opened', 'same', 'dearer'])
    for (let call = 0; call < 4; call++) await helpdesk.call(`crm__${name}`);

  const next = organization({
    opened: perHour(3),
    same: perHour(1),
    dearer: perHour(1),
    dropped: { rules: [kept] },
    unpriced: { rules: [rule('narrowed', 'block', 'wde')] },
    guarded: {
      rules: [rule('refunds', 'block', 'refund'), rule('cards', 'redact', '4111', 'results')],
    },
  });
  const { stdout } = await sluice.command(['preflight', saveFile(next), '--against', '1h']);
  expect(stdout.replaceAll(/ +/g, ' ')).toContain(`dispatching nothing.
Would now be refused:
 helpdesk tool:crm/dearer 3 calls over the tool's limit of 1 in 3600 s
 helpdesk tool:crm/guarded 1 call blocked by rule refunds
Would be newly allowed:
 helpdesk tool:crm/dropped 1 call was refused
 helpdesk tool:crm/opened 2 calls was refused
Would match a new or changed rule:
 helpdesk tool:crm/guarded 1 call cards would redact results
Matched a rule that the file edits or drops:
 helpdesk tool:crm/unpriced 1 call narrowed did block, and is edited
 helpdesk tool:crm/unpriced 1 call pins did redact, and is dropped
Not held against new or changed rules, for want of captured content: 1 call.
`);
});
