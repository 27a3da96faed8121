// Records the renewal's history for the replay test, unless there is one: `node test/oauth/record.ts`.
import { existsSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { historyToJSON } from '@temporalio/common/lib/proto-utils';
import { startSharedBackends } from '../support/backends.ts';
import { startSluice } from '../support/sluice.ts';
import { withTemporal } from '../support/traces.ts';
import { connectVendor, startVendor } from './vendor.ts';

const FILE = new URL('../workflows/histories/oauth-renewal.json', import.meta.url);

function withoutMachine(key, value) {
  if (/^(identity|workerIdentity|workerInstanceKey)$/.test(key)) return 'sluice';
  return value?.normalName ? { ...value, name: 'sticky' } : value;
}

await using stack = new AsyncDisposableStack();
stack.defer(await startSharedBackends());
const sluice = stack.use(await startSluice());
const vendor = stack.use(await startVendor({ lives: [12] }));
const { name, path, agent } = await connectVendor(sluice, vendor);
const { _id } = await sluice.withDatabase((db) => db.collection('oauth_grants').findOne());
while (vendor.refreshes === 0) await sleep(100);
await sleep(1_000);
await sluice.admin.delete(`/api/agents/${agent.name}`);
await sluice.admin.delete(path);

await withTemporal(sluice, async ({ workflow }) => {
  const handle = workflow.getHandle(`oauth-renewal-${name}-${_id}`);
  await handle.result();
  const history = JSON.parse(historyToJSON(await handle.fetchHistory()), withoutMachine);
  if (!existsSync(FILE)) writeFileSync(FILE, `${JSON.stringify(history, null, 2)}\n`);
});
