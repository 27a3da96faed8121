// An approval covers one caller, one definition and one set of arguments. It survives restarts,
// and policy is checked again at dispatch.
import { expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { withTemporal } from '../support/traces.ts';
import { actionTool, startUpstream } from '../support/upstream.ts';

const sluice = await sluiceForFile();
const { admin } = sluice;

test('another caller, tool or argument needs an approval of its own', async () => {
  await using scene = await setScene(sluice, { tools: [actionTool('send'), actionTool('post')] });
  const otherAgent = await admin.addAgent([`connector:${scene.name}`]);
  const other = wireClient(sluice, otherAgent.key, { bridge: scene.name });
  const args = { id: JSON.rawJSON('9007199254740993') };
  const { approvalId } = await scene.client.call('send', args);
  await admin.decide(approvalId, 'approve');
  await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');

  const strangers = [
    await other.call('send', args),
    await scene.client.call('post', args),
    await scene.client.call('send', { id: JSON.rawJSON('9007199254740992') }),
    await scene.client.call('send', { ...args, also: true }),
  ];
  expect(strangers.map((reply) => reply.code)).toEqual(Array(4).fill('approval_pending'));
  expect(new Set([approvalId, ...strangers.map((reply) => reply.approvalId)]).size).toBe(5);
  expect((await other.collect(approvalId)).result).toEqual((await other.collect('none')).result);
  expect(scene.upstream.calls).toHaveLength(1);
});

test('a new agent of the same name cannot collect what the old one asked for', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send');
  await admin.decide(approvalId, 'approve');
  await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
  const { name, team } = scene.agent;
  await admin.delete(`/api/agents/${name}`);
  const heir = await admin.post('/api/agents', { name, team, policy: ['*'] });

  expect((await wireClient(sluice, heir.key).collect(approvalId)).code).toBe('invalid_arguments');
});

async function drift(scene) {
  scene.upstream.tools = [actionTool('send', { description: 'Sends to everybody.' })];
  await scene.check();
}
const editAgent = (edit) => (scene) => admin.patch(`/api/agents/${scene.agent.name}`, edit);

test.each([
  ['the key is revoked', /revoked/, ({ agent }) => admin.delete(`/api/agents/${agent.name}`)],
  ['the key is replaced', /revoked/, ({ agent }) => admin.post(`/api/agents/${agent.name}/key`)],
  ['the policy is emptied', /policy/, editAgent({ policy: [] })],
  ['the authority is withdrawn', /authority/, editAgent({ authority: { sends_outside: 'deny' } })],
  [
    'the allowance is emptied',
    /allowance/,
    ({ agent }) => admin.put(`/api/teams/${agent.team}/allowance`, { resources: [] }),
  ],
  ['the connector is disabled', /disabled/, ({ path }) => admin.patch(path, { enabled: false })],
  ['the tool is disabled', /disabled/, (scene) => scene.review('send', { state: 'disabled' })],
  ['the tool drifts', /changed after it was approved/, drift],
  [
    'another version of the tool is approved',
    /no longer the one/,
    (scene) => drift(scene).then(() => scene.review('send', { state: 'approved' })),
  ],
  [
    'the connector moves to a server with the same tool',
    /no longer the one/,
    ({ path }, twin) => admin.patch(path, { url: twin.url }),
  ],
])('approving dispatches nothing, and says why, if %s meanwhile', async (_, why, change) => {
  await using scene = await setScene(sluice, { tools: [actionTool('send')] });
  await using twin = await startUpstream({ tools: [actionTool('send')] });
  const { approvalId } = await scene.client.call('send');
  await change(scene, twin);
  await admin.decide(approvalId, 'approve');

  await expect.poll(() => scene.statusOf(approvalId)).not.toBe('approved');
  expect(await scene.approval(approvalId)).toMatchObject({
    status: 'void',
    reason: expect.stringMatching(why),
  });
  expect([...scene.upstream.calls, ...twin.calls]).toEqual([]);
  expect(await scene.records()).toMatchObject([{ error_code: 'approval_void' }]);
});

test('nobody can approve a call from Temporal', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send');
  await withTemporal(sluice, async ({ workflow }) => {
    const handle = workflow.getHandle(`approval-${approvalId}`);
    const looks = async () =>
      (await handle.fetchHistory()).events.filter((event) => event.timerStartedEventAttributes);
    await expect.poll(looks).not.toHaveLength(0);
    const before = (await looks()).length;
    await handle.signal('lookAgain', { decision: 'approve', status: 'approved' });
    await expect.poll(looks).toHaveLength(before + 1);
  });
  expect(await scene.statusOf(approvalId)).toBe('pending');
  expect(scene.upstream.calls).toEqual([]);
});

test('a request, its decision and its result each outlive kill -9', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send', { to: 'accounts' });
  await sluice.kill();

  const withoutWorker = await sluice.replica({ role: 'api' });
  await withoutWorker.admin.decide(approvalId, 'approve');
  await withoutWorker.kill();
  expect(scene.upstream.calls).toEqual([]);

  await using worker = await sluice.replica({ role: 'worker' });
  await withoutWorker.start();
  await using api = withoutWorker;
  await expect
    .poll(() => api.admin.get(`/api/approvals/${approvalId}`))
    .toMatchObject({ status: 'executed' });
  await worker.kill();

  const collected = await wireClient(api, scene.agent.key).collect(approvalId);
  expect(textOf(collected)).toBe('{"to":"accounts"}');
  expect(scene.upstream.calls).toHaveLength(1);
}, 120_000);
