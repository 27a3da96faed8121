import { expect, test } from 'vitest';
import { startRelay } from '../support/relay.ts';
import { setScene, textOf } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';

test('with Temporal down, at start or later, calls go on and approvals catch up', async () => {
  using relay = await startRelay(process.env.SLUICE_TEST_TEMPORAL_ADDRESS);
  relay.cut();
  await using sluice = await startSluice({
    env: { TEMPORAL_ADDRESS: relay.address, SLUICE_REPAIR_EVERY_S: '2' },
  });
  await using scene = await setScene(sluice);

  // The outage also holds open the moment between an approval and its dispatch.
  await using raised = await setScene(sluice);
  const { approvalId: approvedByOne } = await raised.client.call('send');
  await sluice.admin.decide(approvedByOne, 'approve');
  await raised.review('send', { approval: 'two_approvers' });

  for (const outage of [1, 2]) {
    expect((await fetch(`${sluice.url}/readyz`)).status).toBe(200);
    expect(textOf(await scene.client.call('look'))).toBe('{}');
    const denied = await scene.client.call('send', { outage, wanted: false });
    await sluice.admin.decide(denied.approvalId, 'deny');
    expect((await scene.client.collect(denied.approvalId)).code).toBe('approval_denied');
    const { approvalId } = await scene.client.call('send', { outage });
    await sluice.admin.decide(approvalId, 'approve');
    expect((await scene.client.collect(approvalId)).code).toBe('approval_pending');

    await relay.restore();
    await expect.poll(() => scene.statusOf(approvalId), { timeout: 60_000 }).toBe('executed');
    await expect.poll(() => raised.statusOf(approvedByOne)).toBe('void');
    relay.cut();
  }
  expect(raised.upstream.calls).toEqual([]);
  const sent = scene.upstream.calls.filter((call) => call.name === 'send');
  expect(sent.map((call) => call.arguments)).toEqual([{ outage: 1 }, { outage: 2 }]);
}, 150_000);
