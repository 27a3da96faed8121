// Records the histories that are missing from histories/: `node test/workflows/record.ts`, after
// `npm test` has built the bundle. One that exists stands for running workflows, so it is kept.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { wireClient } from '../support/agent.ts';
import { startSharedBackends } from '../support/backends.ts';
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

await using stack = new AsyncDisposableStack();
stack.defer(await startSharedBackends());
const sluice = stack.use(await startSluice({ env: { SLUICE_APPROVAL_EXPIRY_S: '15' } }));
const upstream = stack.use(await startUpstream({ tools: [actionTool('send')] }));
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
  await save(
    'repair',
    await workflow.start('repair', { workflowId: 'repair', taskQueue: 'sluice' }),
  );
});
