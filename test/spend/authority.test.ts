import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream } from '../support/upstream.ts';
import { addCaller } from './scene.ts';

const TYPES = ['read', 'internal_write', 'sends_outside', 'publishes', 'deletes', 'financial'];

let sluice, upstream, connector;
beforeAll(async () => {
  const tools = [
    readTool('read'),
    ...[...TYPES.slice(1), 'guarded'].map((name) => actionTool(name)),
  ];
  [sluice, upstream] = await Promise.all([startSluice(), startUpstream({ tools })]);
  connector = (await sluice.admin.addConnector(upstream)).name;
  for (const type of TYPES.slice(1)) {
    const review = { action_type: type, approval: 'none' };
    await sluice.admin.patch(`/api/connectors/${connector}/tools/${type}`, review);
  }
});
afterAll(() => Promise.all([sluice.stop(), upstream.stop()]));

test.each([
  ['deny', 'authority_denied'],
  ['approve', 'approval_pending'],
])('%s for one action type stops the tools of that type and no others', async (level, code) => {
  const agent = await addCaller(sluice, connector);
  for (const tightened of TYPES) {
    await agent.change({ authority: { [tightened]: level } });
    const before = upstream.calls.length;
    const replies = await Promise.all(TYPES.map((tool) => agent.call(tool)));
    expect(replies.map((reply) => reply.code)).toEqual(
      TYPES.map((type) => (type === tightened ? code : undefined)),
    );
    expect(upstream.calls.slice(before).map((call) => call.name)).not.toContain(tightened);
  }
});

test("allow does not waive a declaration's approval", async () => {
  const authority = Object.fromEntries(TYPES.map((type) => [type, 'allow']));
  const agent = await addCaller(sluice, connector, { authority });
  expect((await agent.call('guarded')).code).toBe('approval_pending');
});

test('a denial that comes while a call waits makes its approval void', async () => {
  const agent = await addCaller(sluice, connector, { authority: { financial: 'approve' } });
  const { approvalId } = await agent.call('financial', { late: true });
  await agent.change({ authority: { financial: 'deny' } });
  await sluice.admin.decide(approvalId, 'approve');
  await expect.poll(async () => (await agent.collect(approvalId)).code).toBe('approval_void');
  expect(upstream.calls.filter((call) => call.arguments.late)).toEqual([]);
});
