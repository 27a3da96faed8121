import { Client, Connection } from '@temporalio/client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { LOOK_AGAIN, TASK_QUEUE } from '../../workflows/names.ts';
import { uniqueName } from '../support/admin.ts';
import { wireClient } from '../support/agent.ts';
import { startSluice } from '../support/sluice.ts';
import { actionTool, readTool, startUpstream } from '../support/upstream.ts';
import { addCaller, applyFile, atOnce, monthly, operationsOn, tally } from './scene.ts';

const action = (fields) => ({ classification: 'action', costPerCallMicros: 100, ...fields });
const TOOLS = {
  look: { costPerCallMicros: 100 },
  cheap: { costPerCallMicros: 1 },
  free: { costPerCallMicros: 0 },
  unpriced: {},
  fail: { costPerCallMicros: 100 },
  drop: { costPerCallMicros: 100 },
  post: action({ approval: 'none' }),
  hang: action({ approval: 'none' }),
  send: action(),
  stall: action(),
  ask: action({ costPerCallMicros: undefined }),
  limited: { rateLimit: { calls: 2, perSeconds: 3_600 } },
  'dotted.$name': { rateLimit: { calls: 1, perSeconds: 3_600 } },
};
const never = () => new Promise(() => {});
const RUNS = {
  fail: () => Promise.reject({ code: -32000, message: 'No' }),
  drop: (_, { response }) => void response.destroy(),
  hang: never,
  stall: never,
};

let sluice, replica, upstream, gone;
const declare = (tools) =>
  applyFile(sluice, [
    { id: 'shop', upstream, tools },
    { id: 'gone', upstream: gone, tools },
  ]);
const caller = (fields) => addCaller(sluice, 'shop', fields);
const sentBy = ({ name }) => upstream.calls.filter((call) => call.arguments.from === name).length;
const statusOf = async (id) => (await sluice.admin.get(`/api/approvals/${id}`)).status;

/** Clients of one agent on both processes, once the second has heard of all changes. */
async function onBoth(agent) {
  await replica.admin.patch(`/api/agents/${agent.name}`, {});
  return [agent.on(sluice), agent.on(replica)];
}

beforeAll(async () => {
  const tools = Object.entries(TOOLS).map(([name, { classification }]) =>
    (classification ? actionTool : readTool)(name, { run: RUNS[name] }),
  );
  [sluice, upstream, gone] = await Promise.all([
    startSluice(),
    startUpstream({ tools }),
    startUpstream({ tools }),
  ]);
  [replica] = await Promise.all([sluice.replica(), declare(TOOLS)]);
});
afterAll(() => Promise.all([sluice.stop(), replica.stop(), upstream.stop(), gone.stop()]));

describe('a spend cap', () => {
  test.each([
    ['team', 'look', { teamCap: monthly(5_000) }],
    ['agent', 'look', { spend_cap: monthly(5_099) }],
    ['team', 'post', { teamCap: monthly(5_000), spend_cap: monthly(9_000) }],
  ])('of the %s, worth 50, lets 50 of 200 calls of %s through', async (kind, tool, fields) => {
    const agent = await caller(fields);
    const clients = await onBoth(agent);
    const replies = await atOnce(200, (index) =>
      clients[index % 2].call(tool, { from: agent.name }),
    );

    expect(tally(replies)).toEqual({ ok: 50, spend_cap_exceeded: 150 });
    expect(sentBy(agent)).toBe(50);
    expect(await agent.spent()).toEqual([5_000, 5_000]);
    const records = await agent.records();
    expect(tally(records.map((it) => ({ code: `${it.outcome} ${it.cost_micros}` })))).toEqual({
      'succeeded 100': 50,
      'rejected null': 150,
    });
    const { error } = replies.find((reply) => reply.code);
    expect(error).toMatchObject({ code: -32603, message: expect.stringContaining(`${kind}'s`) });
    expect(error.data.resets_at).toMatch(/-01T00:00:00.000Z$/);
  });

  test("of one agent takes none of its team's room with the calls that it refuses", async () => {
    const small = await caller({ teamCap: monthly(3_000), spend_cap: monthly(200) });
    const other = await caller({ team: small.team });
    const [smalls, others] = [await onBoth(small), await onBoth(other)];
    const [refused, passed] = await Promise.all([
      atOnce(60, (index) => smalls[index % 2].call('look')),
      atOnce(28, (index) => others[index % 2].call('look')),
    ]);
    expect([tally(refused), tally(passed)]).toEqual([
      { ok: 2, spend_cap_exceeded: 58 },
      { ok: 28 },
    ]);
    expect(await small.spent()).toEqual([200, 3_000]);
  });

  test('passes what still fits, passes a free tool when full, and refuses an unknown price', async () => {
    const agent = await caller({ spend_cap: monthly(101) });
    const codes = [];
    for (const tool of ['look', 'look', 'cheap', 'cheap', 'free', 'unpriced', 'ask'])
      codes.push((await agent.call(tool)).code);
    const [full, unknown] = ['spend_cap_exceeded', 'price_unknown'];
    expect(codes).toEqual([undefined, full, undefined, full, undefined, unknown, unknown]);
    const costs = (await agent.records()).map((record) => record.cost_micros);
    expect(costs).toEqual([100, null, 1, null, 0, null, null]);
    expect((await sluice.admin.get(`/api/approvals?agent=${agent.name}`)).total).toBe(0);
  });

  test('counts what was spent before it, under another period, key or team', async () => {
    const agent = await caller();
    await atOnce(3, () => agent.call('look'));
    expect((await agent.call('unpriced')).code).toBeUndefined();
    await agent.change({ spend_cap: monthly(300) });
    expect((await agent.call('look')).code).toBe('spend_cap_exceeded');

    const { team } = await caller();
    await agent.change({ team, spend_cap: { micros: 300, per: 'day' } });
    const { key, spend_cap } = await sluice.admin.post(`/api/agents/${agent.name}/key`);
    expect(spend_cap).toEqual({ micros: 300, per: 'day' });
    const rekeyed = wireClient(sluice, key, { bridge: 'shop' });
    expect((await rekeyed.call('look')).error.message).toContain('daily');

    expect(await agent.change({ spend_cap: null })).toMatchObject({ spend_cap: null });
    expect((await rekeyed.call('look')).code).toBeUndefined();
    expect(await agent.spent()).toEqual([400, 300]);
  });

  test("does not count a deleted agent's spend against a new one of its name", async () => {
    const { name, team, call } = await caller({ spend_cap: monthly(100) });
    await call('look');
    await sluice.admin.delete(`/api/agents/${name}`);
    const successor = await caller({ name, team, spend_cap: monthly(100) });
    expect((await successor.call('look')).code).toBeUndefined();
    expect(await successor.spent()).toEqual([100, 200]);
  });

  test('counts a call that failed or was cut off, and not one that was never sent', async () => {
    const agent = await caller({ spend_cap: monthly(1_000) });
    await agent.call('fail');
    await agent.call('drop');
    expect(await agent.records()).toMatchObject([
      { outcome: 'failed', cost_micros: 100 },
      { outcome: 'unknown', cost_micros: 100 },
    ]);
    expect(await agent.spent()).toEqual([200, 200]);

    const { port } = gone.server.address();
    await gone.stop();
    const unlucky = await addCaller(sluice, 'gone', { spend_cap: monthly(100) });
    for (const tool of ['look', 'post', 'free'])
      expect((await unlucky.call(tool)).code).toBe('upstream_unavailable');
    const { approvalId } = await unlucky.call('send');
    await sluice.admin.decide(approvalId, 'approve');
    await expect.poll(() => statusOf(approvalId)).toBe('void');
    expect((await unlucky.records()).map((record) => record.cost_micros)).toEqual([
      null,
      null,
      null,
      null,
    ]);
    expect(await unlucky.spent()).toEqual([0, 0]);
    gone = await startUpstream({ tools: gone.tools, port });
  });

  test('that cannot be reserved in time refuses the call, and never charges it later', async () => {
    const agent = await caller({ spend_cap: monthly(1_000) });
    await agent.call('look');
    const reply = await sluice.withDatabase((database) =>
      database.client.withSession((session) =>
        session.withTransaction(async () => {
          const sheet = { _id: new RegExp(`^agent/${agent.name}/`) };
          await database
            .collection('spend')
            .updateOne(sheet, { $set: { held: true } }, { session });
          return agent.call('look', { from: agent.name });
        }),
      ),
    );
    expect([reply.code, sentBy(agent)]).toEqual(['gateway_unavailable', 0]);
    await agent.call('look');
    expect(await agent.spent()).toEqual([200, 200]);
  });

  test('costs a call with no price, cap or limit no round trip', async () => {
    const agent = await caller();
    const free = () => Promise.all([agent.call('unpriced'), agent.call('free')]);
    expect(await operationsOn(sluice, 'spend', free)).toBe(0);
    expect(await operationsOn(sluice, 'rate_windows', free)).toBe(0);
    expect(await operationsOn(sluice, 'spend', () => agent.call('look'))).toBeGreaterThan(0);
  });

  test('is listed with the nearest to its cap first', async () => {
    const far = await caller({ spend_cap: monthly(10_000) });
    const near = await caller({ team: far.team, spend_cap: { micros: 100, per: 'day' } });
    const uncapped = await caller({ team: far.team });
    await Promise.all([far, near, uncapped, uncapped].map((agent) => agent.call('look')));
    const path = `/api/spend/agents?team=${far.team}&limit=2`;
    const first = await sluice.admin.get(path);
    const second = await sluice.admin.get(`${path}&cursor=${first.next_cursor}`);
    expect([...first.items, ...second.items]).toMatchObject([
      { name: near.name, spent_micros: 100 },
      { name: far.name, spent_micros: 100 },
      { name: uncapped.name, spent_micros: 200, spend_cap: null },
    ]);
    expect(second).toMatchObject({ total: 3, next_cursor: null });
  });

  test.each([
    [{ spend_cap: monthly(-1) }, 'spend_cap.micros'],
    [{ spend_cap: monthly(0.5) }, 'spend_cap.micros'],
    [{ spend_cap: { micros: 1, per: 'week' } }, 'spend_cap.per'],
    [{ rate_limit: { calls: 0, per_seconds: 1 } }, 'rate_limit.calls'],
    [{ rate_limit: { calls: 1 } }, 'rate_limit.per_seconds'],
  ])('or limit of %j is refused, naming %s', async (fields, field) => {
    const agent = { name: uniqueName('agent'), team: 'any', policy: [], ...fields };
    const { status, body } = await sluice.admin.request('POST', '/api/agents', agent);
    expect([status, body.errors[0].field]).toEqual([400, field]);
  });
});

describe('a rate limit', () => {
  const hourly = (calls) => ({ rate_limit: { calls, per_seconds: 3_600 } });

  test('lets exactly its calls through two processes, then refuses from memory', async () => {
    const agent = await caller(hourly(25));
    const clients = await onBoth(agent);
    const flood = () =>
      atOnce(100, (index) => clients[index % 2].call('free', { from: agent.name }));
    const replies = await flood();
    expect(tally(replies)).toEqual({ ok: 25, rate_limited: 75 });
    const { error } = replies.find((reply) => reply.code);
    expect(error.data.retry_after_s).toBeGreaterThan(3_000);
    expect(error.message).toContain(`Try again in ${error.data.retry_after_s} s`);

    expect(await operationsOn(sluice, 'rate_windows', flood)).toBe(0);
    expect(sentBy(agent)).toBe(25);

    await agent.change(hourly(27));
    expect(tally(await atOnce(5, () => agent.call('free')))).toEqual({ ok: 2, rate_limited: 3 });
    await agent.change({ rate_limit: null });
    expect((await agent.call('free')).code).toBeUndefined();
  });

  test('opens again when its window closes', async () => {
    const agent = await caller(hourly(1));
    await agent.call('free');
    expect((await agent.call('free')).code).toBe('rate_limited');
    await agent.change({ rate_limit: { calls: 1, per_seconds: 1 } });
    await expect.poll(async () => (await agent.call('free')).code).toBeUndefined();
  });

  test("of a tool holds for each agent, and its refusals use up none of the agent's", async () => {
    const [agent, other] = [await caller(hourly(5)), await caller()];
    const clients = await onBoth(agent);
    const replies = await atOnce(20, (index) => clients[index % 2].call('limited'));
    expect(tally(replies)).toEqual({ ok: 2, rate_limited: 18 });
    expect(tally(await atOnce(5, () => agent.call('free')))).toEqual({ ok: 3, rate_limited: 2 });
    expect(tally(await atOnce(3, () => other.call('limited')))).toEqual({ ok: 2, rate_limited: 1 });
    expect(tally(await atOnce(2, () => other.call('dotted.$name')))).toEqual({
      ok: 1,
      rate_limited: 1,
    });
  });

  test("counts neither an approved call's dispatch nor the wait for it", async () => {
    const agent = await caller(hourly(1));
    const { approvalId } = await agent.call('send');
    expect((await agent.collect(approvalId)).code).toBe('approval_pending');
    await sluice.admin.decide(approvalId, 'approve');
    await expect.poll(async () => (await agent.collect(approvalId)).code).toBeUndefined();
    expect((await agent.call('free')).code).toBe('rate_limited');
  });
});

describe('an approved call', () => {
  test('is charged once it is sent, and is void if the cap filled meanwhile', async () => {
    const agent = await caller({ teamCap: monthly(300) });
    const asked = await atOnce(6, (n) => agent.call('send', { from: agent.name, n }));
    const [denied, ...ids] = asked.map((reply) => reply.approvalId);
    expect(await agent.spent()).toEqual([0, 0]);

    await sluice.admin.decide(denied, 'deny');
    await Promise.all(ids.map((id) => sluice.admin.decide(id, 'approve')));
    const statuses = async () =>
      tally((await Promise.all(ids.map(statusOf))).map((code) => ({ code })));
    await expect.poll(statuses).toEqual({ executed: 3, void: 2 });
    expect(sentBy(agent)).toBe(3);

    // Collecting by sending the same call again is not a second call.
    const collected = await atOnce(6, (n) => agent.call('send', { from: agent.name, n }));
    expect(collected.find(({ code }) => code === 'approval_void').text).toContain('spend cap');
    expect(await agent.spent()).toEqual([300, 300]);
    expect((await agent.records()).flatMap((record) => record.cost_micros ?? [])).toEqual([
      100, 100, 100,
    ]);
  });

  test('is charged once however many workers race to dispatch it', async () => {
    const agent = await caller({ teamCap: monthly(1_000) });
    const { approvalId } = await agent.call('send', { from: agent.name });
    const connection = await Connection.connect({ address: sluice.env.TEMPORAL_ADDRESS });
    const { workflow } = new Client({ connection, namespace: sluice.env.TEMPORAL_NAMESPACE });
    const rivals = await atOnce(8, (n) =>
      workflow.start('approval', {
        workflowId: `rival-${n}`,
        taskQueue: TASK_QUEUE,
        args: [approvalId],
      }),
    );
    await sluice.admin.decide(approvalId, 'approve');
    // One that has already seen the end can no longer be signalled.
    await Promise.allSettled(rivals.map((rival) => rival.signal(LOOK_AGAIN)));
    const ends = await Promise.all(rivals.map((rival) => rival.result()));
    await connection.close();

    expect(new Set(ends)).toEqual(new Set(['executed']));
    expect(sentBy(agent)).toBe(1);
    expect(await agent.spent()).toEqual([100, 100]);
  });

  test('is charged as it was priced when it was asked', async () => {
    const agent = await caller({ spend_cap: monthly(100) });
    const { approvalId } = await agent.call('send');
    await declare({ ...TOOLS, send: action({ costPerCallMicros: 900 }) });
    await sluice.admin.decide(approvalId, 'approve');
    await expect.poll(() => statusOf(approvalId)).toBe('executed');
    expect(await agent.records()).toMatchObject([{ outcome: 'succeeded', cost_micros: 100 }]);
    expect(await agent.spent()).toEqual([100, 100]);
  });

  test('and an unattended action are charged once, and say so, after kill -9', async () => {
    const agent = await caller({ spend_cap: monthly(1_000) });
    await replica.kill();
    const { approvalId } = await agent.call('stall', { from: agent.name });
    await sluice.admin.decide(approvalId, 'approve');
    const cutOff = agent.call('hang', { from: agent.name }).catch(() => {});
    await expect.poll(() => sentBy(agent)).toBe(2);
    await Promise.all([sluice.kill(), cutOff]);
    await sluice.start();

    await expect.poll(() => statusOf(approvalId)).toBe('unknown');
    expect(await agent.records()).toMatchObject([{ cost_micros: 100 }, { cost_micros: 100 }]);
    expect(await agent.spent()).toEqual([200, 200]);
    expect(sentBy(agent)).toBe(2);
  });
});
