import { expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { never, setScene, sluiceForFile, waived } from '../support/scene.ts';
import { actionTool, readTool, textResult } from '../support/upstream.ts';

const sluice = await sluiceForFile({ role: 'api' });
const [replica, worker] = await Promise.all([
  sluice.replica({ role: 'api', env: { SLUICE_DRAIN_S: '5' } }),
  sluice.replica({ role: 'worker' }),
]);
const on = (process, scene) => wireClient(process, scene.agent.key, { bridge: scene.name });

test('a key that is revoked on one replica stops there at once, and then on the other', async () => {
  await using scene = await setScene(sluice);
  const there = on(replica, scene);
  await expect.poll(() => there.toolNames()).toContain('look');

  await sluice.admin.delete(`/api/agents/${scene.agent.name}`);
  expect((await scene.client.call('look')).status).toBe(401);
  await expect.poll(async () => (await there.call('look')).status).toBe(401);
});

test('a worker that is stopped finishes the approved action that it has sent', async () => {
  const release = Promise.withResolvers();
  await using scene = await setScene(sluice, {
    tools: [actionTool('send', { run: () => release.promise })],
  });
  const { approvalId } = await scene.client.call('send');
  await sluice.admin.decide(approvalId, 'approve');
  await expect.poll(() => scene.upstream.calls).toHaveLength(1);

  const exited = worker.kill('SIGTERM');
  await expect
    .poll(() =>
      fetch(`${worker.url}/readyz`).then(
        ({ ok }) => ok,
        () => false,
      ),
    )
    .toBe(false);
  release.resolve(textResult('sent'));
  expect(await exited).toBe(0);
  expect(await scene.statusOf(approvalId)).toBe('executed');
});

test('a stop under load answers every call that it sent, but gives up on a stuck one', async () => {
  await using scene = await setScene(sluice, {
    tools: [readTool('look'), actionTool('hang', { run: never })],
    connector: { tools: ['look', waived('hang')] },
  });
  const there = on(replica, scene);
  await expect.poll(() => there.toolNames()).toContain('look');
  const stuck = there.call('hang').catch(() => 'cut');
  let answered = 0;
  const callers = Array.from({ length: 8 }, async () => {
    for (let reply; (reply = await there.call('look').catch(() => undefined)); answered++)
      expect(reply.error).toBeUndefined();
  });
  await expect.poll(() => answered).toBeGreaterThan(50);

  const exited = replica.kill('SIGTERM');
  await Promise.all(callers);
  expect([await exited, await stuck]).toEqual([0, 'cut']);
  const records = await sluice.admin.get(
    `/api/requests?agent=${scene.agent.name}&outcome=succeeded`,
  );
  const dispatched = scene.upstream.calls.filter(({ name }) => name === 'look');
  expect([dispatched.length, records.total]).toEqual([answered, answered]);
});
