import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, expect, test, vi } from 'vitest';
import { CLIENTS } from '../../console/src/lib/agents/client-configs.ts';
import { doorUrl } from '../support/agent.ts';
import { sluiceForFile } from '../support/scene.ts';
import { actionTool, readTool, startUpstream, textResult } from '../support/upstream.ts';
import { CLIENT_TIMEOUT_MS, REAL_CLIENTS } from './support/clients.ts';
import { hasNamespaces, makeHome } from './support/home.ts';
import { startModel } from './support/model.ts';

const TOOL_NAMES = ['shop__look', 'shop__refund', 'sluice__wait_for_approval'];

vi.setConfig({ testTimeout: 600_000, maxConcurrency: REAL_CLIENTS.length });
afterAll(() => vi.resetConfig());

const sluice = await sluiceForFile();
const { admin } = sluice;
const inputSchema = { type: 'object', properties: { order: { type: 'string' } } };
const shop = await startUpstream({
  tools: [
    readTool('look', { inputSchema, run: ({ order }) => textResult(`Order ${order} is late.`) }),
    actionTool('refund', { inputSchema, run: ({ order }) => textResult(`Refunded ${order}.`) }),
  ],
});
afterAll(() => shop.stop());
await admin.addConnector(shop, { name: 'shop' });

/** It waits for approvals as long as an agent does by default. */
const addAgent = () => admin.addAgent(['connector:shop'], { approval_wait_s: undefined });

async function approveAfter(waitMs, agent, signal) {
  const asked = async () => (await admin.get(`/api/approvals?agent=${agent.name}`)).items;
  while ((await asked()).length === 0) await sleep(500, undefined, { signal });
  await sleep(waitMs, undefined, { signal });
  await admin.decide((await asked())[0].id, 'approve');
}

test.concurrent.for(REAL_CLIENTS)(
  '$name lists, calls, and gets through an approval that outlasts its time-out',
  async ({ name, version, config, programs, givesUpMs, run }) => {
    const agent = await addAgent();
    using model = await startModel();
    await using home = await makeHome([sluice.url, model.url]);
    const text = CLIENTS[config].text(doorUrl(sluice), agent.key);

    const ended = new AbortController();
    const [{ tools, answers }] = await Promise.all([
      run({ home, text, model, programs }).finally(() => ended.abort()),
      approveAfter((givesUpMs ?? CLIENT_TIMEOUT_MS) + 5_000, agent, ended.signal).catch((error) => {
        if (!ended.signal.aborted) throw error;
      }),
    ]);

    expect(tools.toSorted()).toEqual(TOOL_NAMES);
    expect(answers[0]).toContain('Order A-1 is late.');
    if (!givesUpMs) expect(answers[1]).toContain('waiting for a person');
    expect(answers.length).toBeGreaterThan(2);
    expect(answers.at(-1)).toContain('Refunded A-1.');
    const refunds = await admin.get(`/api/requests?agent=${agent.name}&resource=tool:shop/refund`);
    expect(refunds.items).toMatchObject([{ outcome: 'succeeded' }]);
    process.stdout.write(`Client passed: ${name}, ${version}\n`);
  },
);

test("the console's curl command lists the tools", async () => {
  await using home = await makeHome([sluice.url]);
  const printed = await home.run(CLIENTS.curl.text(doorUrl(sluice), (await addAgent()).key));
  expect(JSON.parse(printed).result.tools.map(({ name }) => name)).toEqual(TOOL_NAMES);
});

test.runIf(hasNamespaces)('a client reaches no server but those that it is given', async () => {
  await using home = await makeHome([sluice.url]);
  await expect(home.run(`curl --silent ${shop.url}`)).rejects.toThrow('Exit code 7');
});
