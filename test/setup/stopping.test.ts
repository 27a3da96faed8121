import { expect, test } from 'vitest';
import { setScene, textOf, waived } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { allDocuments } from '../support/traces.ts';
import { actionTool, textResult } from '../support/upstream.ts';

test('a stop lets calls in flight finish, and tells held ones how to collect', async () => {
  const release = Promise.withResolvers();
  await using sluice = await startSluice({ role: 'api' });
  await using scene = await setScene(sluice, {
    tools: [actionTool('send', { run: () => release.promise }), actionTool('ask')],
    connector: { tools: [waived('send'), 'ask'] },
    agent: { approval_wait_s: 3_600 },
  });
  const inFlight = scene.client.call('send');
  await expect.poll(() => scene.upstream.calls).toHaveLength(1);
  const held = scene.client.call('ask');
  await expect.poll(scene.approvals).toMatchObject([{ agent_waiting: true }]);

  const exited = sluice.kill('SIGTERM');
  expect((await held).code).toBe('approval_pending');
  release.resolve(textResult('sent'));
  expect(textOf(await inFlight)).toBe('sent');
  expect(await exited).toBe(0);
  expect((await allDocuments(sluice)).requests).toMatchObject([
    { outcome: 'succeeded' },
    { outcome: 'pending' },
  ]);
});
