// Every answered call has a record, and so has every action that may have been dispatched.
// If the record cannot be written, no new call is dispatched.
import { afterAll, expect, test } from 'vitest';
import { startRelay } from '../support/relay.ts';
import { never, setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { sharedSettings, startSluice } from '../support/sluice.ts';
import { actionTool, readTool, textResult } from '../support/upstream.ts';

const settings = await sharedSettings();
const mongoHost = new URL(settings.MONGODB_URI).host;
const relay = await startRelay(mongoHost);
afterAll(() => relay.cut());
const sluice = await sluiceForFile({
  env: { ...settings, MONGODB_URI: settings.MONGODB_URI.replace(mongoHost, relay.address) },
});

const readiness = async () => (await fetch(`${sluice.url}/readyz`)).status;
const validateRecords = (validator) =>
  sluice.withDatabase((database) => database.command({ collMod: 'requests', validator }));

async function whileRecordsAreRefused(act) {
  await validateRecords({ impossible: { $exists: true } });
  await act().finally(() => validateRecords({}));
  await expect.poll(readiness).toBe(200);
}

const threeKinds = (run) => ({
  tools: [readTool('look'), actionTool('send', { run }), actionTool('ask')],
  connector: { tools: ['look', waived('send'), 'ask'] },
});

test('each way to end has one record, readable as soon as the agent is answered', async () => {
  const fail = () => Promise.reject({ code: -32000, message: 'No' });
  await using scene = await setScene(sluice, {
    tools: [
      readTool('look', { inputSchema: { type: 'object', required: ['id'] } }),
      readTool('complain', { run: () => ({ ...textResult('No'), isError: true }) }),
      readTool('fail', { run: fail }),
      actionTool('ask'),
    ],
  });
  const endings = [
    { tool: 'look', args: { id: 1 }, outcome: 'succeeded', code: null },
    { tool: 'look', args: {}, outcome: 'rejected', code: 'invalid_arguments' },
    { tool: 'absent', args: {}, outcome: 'rejected', code: 'unknown_tool' },
    { tool: 'complain', args: {}, outcome: 'failed', code: 'tool_error' },
    { tool: 'fail', args: {}, outcome: 'failed', code: 'upstream_error' },
    { tool: 'ask', args: {}, outcome: 'pending', code: 'approval_pending' },
  ];
  for (const [index, { tool, args, outcome, code }] of endings.entries()) {
    await scene.client.call(tool, args);
    expect((await scene.records()).slice(index)).toMatchObject([
      { resource: `tool:${scene.name}/${tool}`, outcome, error_code: code },
    ]);
  }
});

test('an action whose intent MongoDB refuses is not dispatched, nor is any call after it', async () => {
  await using scene = await setScene(sluice, threeKinds());
  await whileRecordsAreRefused(async () => {
    for (const tool of ['send', 'look', 'ask'])
      expect((await scene.client.call(tool)).code).toBe('gateway_unavailable');
    expect(await readiness()).toBe(503);
    expect(scene.upstream.calls).toEqual([]);
  });
  expect(textOf(await scene.client.call('look'))).toBe('{}');
  await expect
    .poll(async () => (await scene.records()).map((record) => record.outcome))
    .toEqual(['rejected', 'rejected', 'rejected', 'succeeded']);
});

test('a result whose record MongoDB refuses is withheld, and recorded later', async () => {
  await using scene = await setScene(sluice, threeKinds());
  await whileRecordsAreRefused(async () => {
    expect((await scene.client.call('look')).code).toBe('gateway_unavailable');
  });
  expect(await scene.records()).toMatchObject([{ outcome: 'failed' }]);
});

test('an approved call waits until its intent can be written', async () => {
  await using scene = await setScene(sluice, threeKinds());
  const { approvalId } = await scene.client.call('ask');
  await whileRecordsAreRefused(async () => {
    await sluice.admin.decide(approvalId, 'approve');
    const [{ id }] = await scene.records();
    await expect.poll(() => sluice.output).toContain(`"request":"${id}"`);
    expect(scene.upstream.calls).toEqual([]);
  });
  await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
  expect(scene.upstream.calls).toHaveLength(1);
});

test.concurrent(
  'with MongoDB down calls stop, and all resumes by itself',
  async ({ expect }) => {
    const release = Promise.withResolvers();
    await using scene = await setScene(
      sluice,
      threeKinds(() => release.promise),
    );
    const inFlight = scene.client.call('send');
    await expect.poll(() => scene.upstream.calls).toHaveLength(1);

    relay.silence();
    release.resolve(textResult('sent'));
    expect((await inFlight).code).toBe('outcome_unknown');
    relay.cut();
    for (const tool of ['look', 'send', 'ask'])
      expect((await scene.client.call(tool)).code).toBe('gateway_unavailable');
    expect(scene.upstream.calls).toHaveLength(1);
    expect(await readiness()).toBe(503);
    expect((await fetch(`${sluice.url}/healthz`)).status).toBe(200);
    expect((await sluice.admin.request('GET', '/api/requests')).body.code).toBe(
      'database_unavailable',
    );

    await relay.restore();
    await expect.poll(readiness).toBe(200);
    await expect
      .poll(async () => (await scene.records()).map((record) => record.outcome))
      .toEqual(['succeeded', 'rejected', 'rejected', 'rejected']);
    const { approvalId } = await scene.client.call('ask');
    await sluice.admin.decide(approvalId, 'approve');
    await expect.poll(() => scene.statusOf(approvalId)).toBe('executed');
  },
  120_000,
);

test.concurrent(
  'kill -9 loses no answered call and no action in flight',
  async ({ expect }) => {
    await using doomed = await startSluice({ env: { SLUICE_REPAIR_EVERY_S: '2' } });
    await using scene = await setScene(doomed, threeKinds(never));
    scene.client.call('send').catch(() => {});
    await expect.poll(() => scene.upstream.calls).toHaveLength(1);

    let answered = 0;
    const callUntilKilled = async () => {
      for (;;) {
        await scene.client.call('look');
        if (++answered === 100) void doomed.kill();
      }
    };
    await Promise.allSettled(Array.from({ length: 16 }, callUntilKilled));
    await doomed.kill();
    await doomed.start();

    const [action, ...reads] = await scene.records();
    expect(action.resource).toBe(`tool:${scene.name}/send`);
    expect(reads.length).toBeGreaterThanOrEqual(Math.max(100, answered));
    await expect
      .poll(() => doomed.admin.get(`/api/requests/${action.id}`), { interval: 250 })
      .toMatchObject({ outcome: 'unknown', error_code: 'outcome_unknown' });
  },
  120_000,
);
