// Records the histories that are missing from histories/: `node test/workflows/record.ts`, after
// `npm test` has built the bundle. One that exists stands for running workflows, so it is kept.
import { existsSync, writeFileSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { npmPackage, row, settled, startOnline, startRegistry } from '../catalog/registry.ts';
import { startHook } from '../notices/receivers.ts';
import { connectVendor, startVendor } from '../oauth/vendor.ts';
import { settingsFor, startRegistry as startPackageRegistry } from '../sandbox/support/registry.ts';
import { wireClient } from '../support/agent.ts';
import { startSharedBackends } from '../support/backends.ts';
import { setScene } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { withTemporal } from '../support/traces.ts';
import { actionTool, startUpstream } from '../support/upstream.ts';

/** Fields in which Temporal names the machine. */
const IDENTITIES = /^(identity|workerIdentity|workerInstanceKey)$/;

function withoutMachine(key, value) {
  if (IDENTITIES.test(key)) return 'sluice';
  return value?.normalName ? { ...value, name: 'sticky' } : value;
}

async function save(name, handle) {
  await handle.result();
  const file = new URL(`histories/${name}.json`, import.meta.url);
  const history = JSON.parse(historyToJSON(await handle.fetchHistory()), withoutMachine);
  if (!existsSync(file)) writeFileSync(file, `${JSON.stringify(history, null, 2)}\n`);
}

async function recordApprovals() {
  await using sluice = await startSluice({ env: { SLUICE_APPROVAL_EXPIRY_S: '15' } });
  await using upstream = await startUpstream({ tools: [actionTool('send')] });
  const { name } = await sluice.admin.addConnector(upstream);
  const { key } = await sluice.admin.addAgent([`connector:${name}`]);
  const client = wireClient(sluice, key, { bridge: name });

  await withTemporal(sluice, async ({ workflow }) => {
    for (const [ending, decision] of [['executed', 'approve'], ['denied', 'deny'], ['expired']]) {
      const { approvalId } = await client.call('send', { ending });
      const handle = workflow.getHandle(`approval-${approvalId}`);
      const isWaiting = ({ events }) => events.some((event) => event.timerStartedEventAttributes);
      while (!(await handle.fetchHistory().then(isWaiting, () => false))) await sleep(100);
      if (decision) await sluice.admin.decide(approvalId, decision);
      await save(`approval-${ending}`, handle);
    }
  });
}

async function recordNotices() {
  await using sluice = await startSluice();
  await using scene = await setScene(sluice);
  using flaky = await startHook((index) => (index === 0 ? 500 : 200));
  using busy = await startHook(() => [429, { 'retry-after': '600' }]);
  for (const [name, { url }] of Object.entries({ flaky, busy }))
    await sluice.admin.post('/api/notice-channels', { name, target: { kind: 'webhook', url } });

  const { approvalId } = await scene.client.call('send');
  const isSent = ({ notices }) => notices.some(({ state }) => state === 'sent');
  while (!isSent(await scene.approval(approvalId))) await sleep(100);
  await sluice.admin.decide(approvalId, 'approve');
  await withTemporal(sluice, ({ workflow }) =>
    save('approval-with-notices', workflow.getHandle(`approval-${approvalId}`)),
  );
}

async function recordUpkeep() {
  await using registry = await startRegistry({
    pageSize: 1,
    rows: ['one', 'two'].map((name) => row(name, npmPackage(name))),
  });
  await using sluice = await startOnline(registry, { DOCKER_CATALOG_URL: '' });
  await using upstream = await startUpstream();
  await settled(sluice);
  for (const name of ['first', 'second']) await sluice.admin.addConnector(upstream, { name });

  await withTemporal(sluice, async ({ workflow }) => {
    const run = async (workflowId, type, ...args) =>
      save(workflowId, await workflow.start(type, { workflowId, taskQueue: 'sluice', args }));
    await run('repair', 'repair');
    await run('check-round', 'checkRound', 1_000);
    await run('connector-check', 'connectorCheck', 'first');
    await run('registry-sync', 'registrySync');
  });
}

async function recordRenewal() {
  await using sluice = await startSluice();
  await using vendor = await startVendor({ lives: [12] });
  const { name, path, agent } = await connectVendor(sluice, vendor);
  const { _id } = await sluice.withDatabase((db) => db.collection('oauth_grants').findOne());
  while (vendor.refreshes === 0) await sleep(100);
  await sleep(1_000);
  await sluice.admin.delete(`/api/agents/${agent.name}`);
  await sluice.admin.delete(path);
  await withTemporal(sluice, ({ workflow }) =>
    save('oauth-renewal', workflow.getHandle(`oauth-renewal-${name}-${_id}`)),
  );
}

async function recordSandbox() {
  const registry = await startPackageRegistry();
  await using folder = await mkdtempDisposable(join(tmpdir(), 'sluice-record-'));
  await using sluice = await startSluice({ env: settingsFor('bubblewrap', registry, folder.path) });
  const stdio = { runner: 'npx', package: await registry.publish('probe'), idle_stop_s: 3 };
  const body = { name: 'probe', stdio, accept_risk: true, progress_id: 'recorded' };
  await sluice.admin.post('/api/connectors', body);
  const agent = await sluice.admin.addAgent(['connector:probe']);
  await wireClient(sluice, agent.key).call('probe__exit');
  while ((await sluice.admin.get('/api/connectors/probe/sandbox')).state !== 'idle')
    await sleep(100);
  await sluice.admin.delete(`/api/agents/${agent.name}`);
  await sluice.admin.delete('/api/connectors/probe');
  await withTemporal(sluice, async ({ workflow }) => {
    await save('sandbox-lifecycle', workflow.getHandle('sandbox-probe'));
    await save('sandbox-trial', workflow.getHandle('sandbox-test.recorded'));
  });
  registry.close();
}

await using stack = new AsyncDisposableStack();
stack.defer(await startSharedBackends());
await Promise.all([
  recordApprovals(),
  recordNotices(),
  recordUpkeep(),
  recordRenewal(),
  recordSandbox(),
]);
