import { describe, expect, test } from 'vitest';
import { ERAS, officialClient } from '../support/agent.ts';
import { never, setScene, sluiceForFile, textOf } from '../support/scene.ts';
import { actionTool, textResult } from '../support/upstream.ts';

const MIB = 1024 * 1024;
const sluice = await sluiceForFile();
const { admin } = sluice;

const PATIENT = { approval_wait_s: 50 };

async function heldApproval(scene) {
  await expect.poll(scene.approvals).toMatchObject([{ agent_waiting: true }]);
  return (await scene.approvals())[0].id;
}

async function approve(scene, id, status = 'executed') {
  await admin.decide(id, 'approve');
  await expect.poll(() => scene.statusOf(id)).toBe(status);
}

test('a call that nobody decides in time tells the model how to collect it', async () => {
  await using scene = await setScene(sluice, { agent: { approval_wait_s: 0.2 } });
  const pending = await scene.client.call('send', { to: 'accounts' });
  expect(pending).toMatchObject({ code: 'approval_pending', result: { isError: true } });
  expect(textOf(pending)).toMatch(new RegExp(`sluice__wait_for_approval.*${pending.approvalId}`));

  const shown = await scene.approval(pending.approvalId);
  expect(shown).toMatchObject({
    status: 'pending',
    agent: scene.agent.name,
    resource: `tool:${scene.name}/send`,
    arguments: { to: 'accounts' },
    agent_waiting: false,
  });
  const hours = (Date.parse(shown.expires_at) - Date.parse(shown.created_at)) / 3_600_000;
  expect(hours).toBeCloseTo(24, 1);
  expect((await scene.client.collect(shown.id)).code).toBe('approval_pending');
  expect(scene.upstream.calls).toEqual([]);
});

test('a held call reports progress, and then simply returns its result', async () => {
  await using scene = await setScene(sluice, { agent: PATIENT });
  const held = scene.client.send('tools/call', {
    name: 'send',
    arguments: {},
    _meta: { progressToken: 'p' },
  });
  const id = await heldApproval(scene);
  await admin.decide(id, 'approve');

  expect(textOf(await held)).toBe('{}');
  expect((await held).notifications[0].params).toMatchObject({ progressToken: 'p', progress: 0 });
  expect(await scene.records()).toMatchObject([{ outcome: 'succeeded', approval_id: id }]);
});

test('progress repeats for as long as a call is held', async () => {
  await using scene = await setScene(sluice, { agent: PATIENT });
  await using client = await officialClient(sluice, scene.agent.key, { bridge: scene.name });
  const beats = [];
  const held = client.callTool(
    { name: 'send', arguments: {} },
    { onprogress: ({ progress }) => beats.push(progress) },
  );
  await expect.poll(() => beats[1]).toBeGreaterThan(0);
  await admin.decide(await heldApproval(scene), 'approve');
  expect((await held).content).toEqual(textResult('{}').content);
});

test('the same call joins the request, collects its outcome once, and then asks anew', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send', { a: 1, b: 2 });
  const again = () => scene.mcp.call(`${scene.name}__send`, { b: 2, a: 1 });
  expect((await again()).approvalId).toBe(approvalId);
  await approve(scene, approvalId);
  expect(textOf(await again())).toBe('{"a":1,"b":2}');

  const anew = await again();
  expect(anew.code).toBe('approval_pending');
  expect(await scene.approvals()).toMatchObject([
    { id: approvalId, identical_ran_at: null },
    { id: anew.approvalId, identical_ran_at: expect.any(String) },
  ]);
  for (const door of [scene.mcp, scene.client])
    expect(textOf(await door.collect(approvalId))).toBe('{"a":1,"b":2}');
  expect(scene.upstream.calls).toHaveLength(1);
});

test("a denial reaches the waiting agent, without the decider's note", async () => {
  await using scene = await setScene(sluice, { agent: PATIENT });
  const held = scene.client.call('send');
  const id = await heldApproval(scene);
  await admin.post(`/api/approvals/${id}/decision`, { decision: 'deny', note: 'Between us.' });

  expect(await held).toMatchObject({ code: 'approval_denied', approvalId: id });
  expect((await held).text).not.toContain('Between us.');
  expect(await scene.approval(id)).toMatchObject({ decision: { note: 'Between us.' } });
  expect(await scene.records()).toMatchObject([{ error_code: 'approval_denied' }]);
  expect(scene.upstream.calls).toEqual([]);
});

test('a call that is no longer allowed is void, not denied', async () => {
  await using scene = await setScene(sluice);
  const { approvalId } = await scene.client.call('send');
  await scene.review('send', { state: 'disabled' });
  await approve(scene, approvalId, 'void');
  expect(await scene.client.collect(approvalId)).toMatchObject({ code: 'approval_void' });
});

test('people who decide at once make one decision', async () => {
  await using scene = await setScene(sluice);
  let approved = 0;
  for (const first of [0, 1, 0, 1]) {
    const { approvalId } = await scene.client.call('send', { order: crypto.randomUUID() });
    const decisions = [0, 1, 2, 3].map((index) => ['approve', 'deny'][(first + index) % 2]);
    const replies = await Promise.all(
      decisions.map((decision) =>
        admin.request('POST', `/api/approvals/${approvalId}/decision`, { decision }),
      ),
    );
    const winners = decisions.filter((_, index) => replies[index].status === 200);
    expect(winners).toHaveLength(1);
    expect(replies.filter(({ body }) => body.code === 'already_decided')).toHaveLength(3);
    if (winners[0] === 'approve') approved++;
    await expect
      .poll(() => scene.statusOf(approvalId))
      .toBe(winners[0] === 'approve' ? 'executed' : 'denied');
  }
  expect(scene.upstream.calls).toHaveLength(approved);
});

test.each(ERAS)('cancelling in the %s era ends only the wait', async (era) => {
  await using scene = await setScene(sluice, { agent: PATIENT });
  await using client = await officialClient(sluice, scene.agent.key, { era, bridge: scene.name });
  const cancel = new AbortController();
  client.callTool({ name: 'send', arguments: {} }, cancel).catch(() => {});
  const id = await heldApproval(scene);
  cancel.abort();

  await expect.poll(scene.approvals).toMatchObject([{ status: 'pending', agent_waiting: false }]);
  await approve(scene, id);
  expect(textOf(await scene.client.call('send'))).toBe('{}');
});

test.each(ERAS)('hanging up in the %s era does not stop the approved call', async (era) => {
  const release = Promise.withResolvers();
  await using scene = await setScene(sluice, {
    era,
    agent: PATIENT,
    tools: [actionTool('send', { run: () => release.promise })],
  });
  const hangUp = new AbortController();
  scene.client.call('send', {}, hangUp).catch(() => {});
  const id = await heldApproval(scene);
  await admin.decide(id, 'approve');
  await expect.poll(() => scene.upstream.calls).toHaveLength(1);
  hangUp.abort();
  await expect.poll(scene.approvals).toMatchObject([{ agent_waiting: false }]);

  release.resolve(textResult('sent'));
  expect(textOf(await scene.client.call('send'))).toBe('sent');
  expect(scene.upstream.calls).toHaveLength(1);
});

describe('an approved call', () => {
  const sending = (run) => setScene(sluice, { tools: [actionTool('send', { run })] });

  test('whose connection drops has an unknown outcome', async () => {
    await using scene = await sending((_, { response }) => response.destroy() && never());
    const { approvalId } = await scene.client.call('send');
    await approve(scene, approvalId, 'unknown');
    expect((await scene.client.collect(approvalId)).code).toBe('outcome_unknown');
    expect(scene.upstream.calls).toHaveLength(1);
  });

  test("that the server refuses hands over the server's error", async () => {
    const error = { code: -32000, message: 'Out of stamps' };
    await using scene = await sending(() => Promise.reject(error));
    const { approvalId } = await scene.client.call('send');
    await approve(scene, approvalId);
    expect((await scene.client.collect(approvalId)).error).toEqual(error);
  });

  test('carries arguments and a result that are larger than a MongoDB document', async () => {
    await using scene = await sending(({ text }) => textResult(text + text));
    const text = 'é€'.repeat(3 * MIB);
    const { approvalId } = await scene.client.call('send', { text });
    expect(await scene.approvals()).toMatchObject([{ arguments: null }]);
    expect((await scene.approval(approvalId)).arguments.text === text).toBe(true);

    await admin.decide(approvalId, 'approve');
    await expect.poll(scene.approvals).toMatchObject([{ status: 'executed' }]);
    expect(textOf(await scene.client.collect(approvalId)) === text + text).toBe(true);
  });

  test('hands over the deepest result that a server may send', async () => {
    const deep = JSON.parse('['.repeat(510) + ']'.repeat(510));
    await using scene = await sending(() => ({ content: [], deep }));
    const { approvalId } = await scene.client.call('send');
    await approve(scene, approvalId);
    expect((await scene.client.collect(approvalId)).text).toContain(JSON.stringify(deep));
  });
});

test('the wait tool is listed only for an agent that has a tool that can pause', async () => {
  await using scene = await setScene(sluice, { connector: { tools: ['look'] } });
  expect(await scene.client.toolNames()).toEqual(['look']);
  await admin.patch(`/api/agents/${scene.agent.name}`, { authority: { read: 'approve' } });
  expect(await scene.client.toolNames()).toEqual(['look', 'sluice__wait_for_approval']);
});

test.each([undefined, 7, { $ne: null }, 'absent'])('collecting %j is refused', async (id) => {
  await using scene = await setScene(sluice);
  await scene.client.call('send');
  expect((await scene.client.collect(id)).code).toBe('invalid_arguments');
});
