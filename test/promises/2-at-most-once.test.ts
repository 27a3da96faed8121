// A call is dispatched at most once. When Sluice cannot know whether it ran, it says so.
import { describe, expect, test } from 'vitest';
import { wireClient } from '../support/agent.ts';
import { never, setScene, sluiceForFile, textOf, waived } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { withTemporal } from '../support/traces.ts';
import { actionTool, readTool, textResult, UPSTREAM_KINDS } from '../support/upstream.ts';

const sluice = await sluiceForFile();

const unattendedSend = (run, options) =>
  setScene(sluice, {
    tools: [readTool('look'), actionTool('send', { run })],
    connector: { tools: ['look', waived('send')] },
    ...options,
  });

describe.each(UPSTREAM_KINDS)('a %s server', (kind) => {
  test('that drops the connection after reading the call gets it once', async () => {
    await using scene = await unattendedSend(
      (_, { response, session }) => {
        (session?.stream ?? response).destroy();
        return never();
      },
      { kind },
    );
    expect((await scene.client.call('send')).code).toBe('outcome_unknown');
    expect(scene.upstream.calls).toHaveLength(1);
    expect(await scene.records()).toMatchObject([{ outcome: 'unknown' }]);
  });

  test('that never answers an action leaves its outcome unknown', async () => {
    await using scene = await unattendedSend(never, { kind });
    // The handshake is done first, so that only the action runs into the time-out.
    await scene.client.call('look');
    await sluice.admin.patch(scene.path, { timeout_s: 0.5 });
    expect((await scene.client.call('send')).code).toBe('outcome_unknown');
    await expect
      .poll(() => scene.upstream.calls)
      .toMatchObject([{ name: 'look' }, { name: 'send' }]);
  });

  test('that is down is known not to have run it', async () => {
    await using scene = await unattendedSend(undefined, { kind });
    await scene.upstream.stop();
    await scene.check();
    expect((await scene.client.call('send')).code).toBe('upstream_unavailable');
    expect(await scene.records()).toMatchObject([{ outcome: 'rejected' }]);
  });
});

test.each([
  [303, 'outcome_unknown'],
  [307, 'upstream_unavailable'],
  [401, 'upstream_unauthorized'],
  [408, 'outcome_unknown'],
  [429, 'upstream_unavailable'],
  [500, 'outcome_unknown'],
  [503, 'outcome_unknown'],
])('HTTP %i is %s, and the call is not sent again', async (status, code) => {
  await using scene = await unattendedSend(
    (_, { response }) =>
      void response.writeHead(status, { location: '/mcp', 'retry-after': '0' }).end(),
    { kind: 'legacy' },
  );
  expect((await scene.client.call('send')).code).toBe(code);
  expect(scene.upstream.calls).toHaveLength(1);
});

test.each([
  [400, { code: -32602, message: 'session_id does not name a checkout' }],
  [400, { code: -32603, message: 'Sent, but the mail server has no session for the copy' }],
  [404, { code: -32603, message: 'The second recipient was not found' }],
])("a tool's own error under HTTP %i is not taken for a lost session", async (status, error) => {
  await using scene = await unattendedSend(
    (_, { response, body }) =>
      void response
        .writeHead(status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(body).id, error })),
    { kind: 'legacy' },
  );
  expect((await scene.client.call('send')).error).toEqual(error);
  expect(scene.upstream.calls).toHaveLength(1);
});

test.concurrent('two replicas and many workflows dispatch an approval once', async ({ expect }) => {
  const release = Promise.withResolvers();
  const run = ({ order }) => release.promise.then(() => textResult(`sent ${order}`));
  await using scene = await setScene(sluice, { tools: [actionTool('send', { run })] });
  await using replica = await sluice.replica();
  const clients = [scene.client, wireClient(replica, scene.agent.key, { bridge: scene.name })];

  const ids = [];
  for (const order of [1, 2, 3]) {
    const asked = await Promise.all(
      [...clients, ...clients].map((client) => client.call('send', { order })),
    );
    expect(new Set(asked.map((reply) => reply.approvalId)).size).toBe(1);
    ids.push(asked[0].approvalId);
  }
  await withTemporal(sluice, async ({ workflow }) => {
    // Rivals under other ids do what overlapping retries of the activity would.
    const rivals = await Promise.all(
      [...ids, ...ids, ...ids].map((id, index) =>
        workflow.start('approval', {
          workflowId: `rival-${index}`,
          taskQueue: 'sluice',
          args: [id],
        }),
      ),
    );
    await Promise.all(ids.map((id) => sluice.admin.decide(id, 'approve')));
    await Promise.all(rivals.map((rival) => rival.signal('lookAgain')));
    await expect.poll(() => scene.upstream.calls.length).toBeGreaterThanOrEqual(3);
    release.resolve();
    expect(new Set(await Promise.all(rivals.map((rival) => rival.result())))).toEqual(
      new Set(['executed']),
    );
  });

  expect(scene.upstream.calls).toHaveLength(3);
  for (const client of clients) expect(textOf(await client.collect(ids[1]))).toBe('sent 2');
});

test.concurrent(
  'kill -9 in the middle of a dispatch never sends it again',
  async ({ expect }) => {
    await using doomed = await startSluice();
    await using scene = await setScene(doomed, { tools: [actionTool('send', { run: never })] });
    const { approvalId } = await scene.client.call('send');
    await doomed.admin.decide(approvalId, 'approve');
    await expect.poll(() => scene.upstream.calls).toHaveLength(1);

    await doomed.kill();
    await doomed.start();

    await expect.poll(() => scene.statusOf(approvalId), { interval: 250 }).toBe('unknown');
    expect((await scene.client.call('send')).code).toBe('outcome_unknown');
    expect((await scene.client.collect(approvalId)).code).toBe('outcome_unknown');
    expect((await scene.records())[0]).toMatchObject({
      outcome: 'unknown',
      approval_id: approvalId,
    });
    expect(scene.upstream.calls).toHaveLength(1);
  },
  120_000,
);
