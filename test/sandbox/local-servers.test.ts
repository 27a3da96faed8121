// Local servers through the admin API and the agents' doors. One server goes through it all.
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { operationsOn } from '../spend/scene.ts';
import { statesOf, textOf } from '../support/scene.ts';
import { allDocuments, searchable, withTemporal } from '../support/traces.ts';
import { useGateway } from './support/gateway.ts';
import { describeDrivers, processesWith, startListener } from './support/sandboxes.ts';

const SECRET = 'hunter2-Of-The-Server';
const KEY = 'first line of the key\nsecond line of the key';

describeDrivers('a local server', (choice) => {
  const gateway = useGateway(choice);
  const marker = `marker-${choice}-${process.pid}`;
  let admin, server;
  const edit = (stdio) => admin.request('PATCH', server.path, { stdio });
  const life = async () => (await server.probe('life')).value;

  beforeAll(async () => {
    admin = gateway.sluice.admin;
  });

  test('is tested in a temporary sandbox, added, and called', { timeout: 180_000 }, async () => {
    const stdio = {
      runner: 'npx',
      package: await gateway.registry.publish('probe'),
      args: [marker, `--token=${SECRET}-in-argument`, '$(id) *'],
      env: [
        { name: 'API_KEY', value: SECRET },
        { name: 'PEM', value: KEY, secret: true },
      ],
    };
    const testing = admin.post('/api/connectors/test', {
      stdio: { ...stdio, env: [...stdio.env, { name: 'OFFERS_MORE', value: '1' }] },
      progress_id: marker,
      timeout_s: 60,
    });
    const progress = async () => (await admin.get(`/api/sandbox-tests/${marker}`)).stage;
    await expect.poll(progress, { timeout: 120_000 }).toBe('installing');
    expect(await testing).toMatchObject({
      ok: true,
      server: { name: 'probe' },
      tools: expect.arrayContaining([expect.objectContaining({ name: 'echo' })]),
      prompts: [{ name: 'greet' }],
      resources: [{ uri: 'file:///a' }],
    });
    await expect.poll(() => gateway.traces('test')).toEqual([]);

    server = await gateway.add('probe', stdio);
    expect(server.connector).toMatchObject({ status: 'connected', server: { name: 'probe' } });
    expect(await server.probe('echo', { value: 7 })).toEqual({ value: 7 });
    expect(await server.sandbox()).toMatchObject({ state: 'running', driver: choice });
  });

  test('is not looked up in MongoDB for a call', async () => {
    const calls = () => Promise.all(Array.from({ length: 100 }, life));
    // The check that follows a start, and the change stream, may fall into this time.
    expect(await operationsOn(gateway.sluice, 'sandboxes', calls)).toBeLessThan(20);
  });

  test('gets its secrets, which are masked wherever it repeats them', async () => {
    const { args, env } = (await server.probe('identity')).value;
    expect(args).toEqual([marker, '--token=[secret]', '$(id) *']);
    expect(env).toMatchObject({ API_KEY: '[secret]', PEM: '[secret]' });

    const script = 'echo "key is $API_KEY $PEM" >&2';
    await server.probe('run', { command: ['sh', '-c', script] });
    await server.probe('run', {
      command: ['node', '-e', 'fetch(`http://${process.env.API_KEY}.test`).catch(() => {})'],
    });
    await expect.poll(server.sandbox).toMatchObject({
      output: expect.arrayContaining(['key is [secret] [secret]', '[secret]']),
      refusals: [{ host: '[secret].test', allow: null }],
    });
    const histories = await withTemporal(gateway.sluice, ({ workflow }) =>
      workflow.getHandle('sandbox-probe').fetchHistory(),
    );
    const everywhere = searchable([
      await allDocuments(gateway.sluice),
      histories,
      gateway.sluice.output,
    ]);
    expect(everywhere).not.toMatch(/hunter2|line of the key/i);
  });

  test('runs an approved action once', async () => {
    const { approvalId } = await server.client.call('act');
    await admin.decide(approvalId, 'approve');
    await expect
      .poll(async () => textOf(await server.client.collect(approvalId)))
      .toContain('done');
    const { value: received } = await server.probe('received');
    expect(received.filter((name) => name === 'act')).toHaveLength(1);
  });

  test('is checked when it announces a new tool', async () => {
    await server.probe('grow');
    await expect.poll(async () => statesOf(await admin.get(server.path)).grown).toBe('undeclared');
  });

  test('shows a refused host once, and reaches it when that is allowed', async () => {
    const listener = await startListener();
    onTestFinished(listener.close);
    const url = `http://127.0.0.1:${listener.port}/`;
    for (let attempt = 0; attempt < 3; attempt++) await server.probe('fetch', { url });
    const allow = `127.0.0.1:${listener.port}`;
    await expect
      .poll(async () => (await server.sandbox()).refusals[0])
      .toMatchObject({ count: 3, allow });
    expect(listener.connections).toBe(0);

    expect((await edit({ egress: [allow] })).body.status).toBe('connected');
    expect(await server.probe('fetch', { url })).toEqual({ value: 'hello from the host' });
    expect((await server.probe('identity')).value.env.API_KEY).toBe('[secret]');
    expect((await server.sandbox()).refusals.map(({ host }) => host)).toEqual(['[secret].test']);
  });

  test('keeps its secrets from another package', async () => {
    const { status, body } = await edit({ package: 'other@1.0.0' });
    expect([status, body.detail]).toEqual([400, expect.stringContaining('must be entered')]);
  });

  test('comes back after a crash, downloads nothing, and is not sent that call again', async () => {
    const downloads = gateway.registry.requests.length;
    expect((await server.client.call('exit', { code: 3 })).code).toBe('outcome_unknown');
    await server.untilState('running');
    await expect
      .poll(() => server.probe('received'))
      .toEqual({ value: expect.not.arrayContaining(['exit']) });
    expect((await server.sandbox()).failure.message).toBe('The server exited with code 3.');
    expect(gateway.registry.requests).toHaveLength(downloads);
  });

  test('stops when idle, keeps its tools listed, and starts once for 200 calls', async () => {
    const before = await life();
    await edit({ idle_stop_s: 1 });
    await server.untilState('idle');
    expect(processesWith(marker)).toEqual([]);
    expect(await server.client.toolNames()).toContain('echo');

    const starts = async () =>
      (await server.sandbox()).output.filter((line) => line.startsWith('Listening')).length;
    const startsBefore = await starts();
    const lives = await Promise.all(Array.from({ length: 200 }, life));
    await edit({ idle_stop_s: null });
    expect(new Set(lives).size).toBe(1);
    expect(lives[0]).not.toBe(before);
    expect(await starts()).toBe(startsBefore + 1);
  });

  test('is restarted on request, and stopped while it is disabled', async () => {
    const before = await life();
    await admin.post(`${server.path}/sandbox/restart`);
    expect(await life()).not.toBe(before);

    await admin.patch(server.path, { enabled: false });
    await expect.poll(() => processesWith(marker)).toEqual([]);
    expect((await server.sandbox()).state).toBe('stopped');
    await admin.patch(server.path, { enabled: true });
    expect(await life()).toBeTruthy();
  });

  test('goes with its connector', async () => {
    await server.remove();
    await expect.poll(() => gateway.traces('probe')).toEqual([]);
    expect(processesWith(marker)).toEqual([]);
    await expect.poll(async () => (await allDocuments(gateway.sluice)).sandboxes).toEqual([]);
  });

  test('that cannot start says why, and leaves nothing', async () => {
    const source = 'console.error("No key:", process.env.API_KEY); process.exit(2)';
    await gateway.registry.publish('exits', source);
    const add = (spec) =>
      admin.request('POST', '/api/connectors', {
        name: 'bad',
        stdio: { runner: 'npx', package: spec, env: [{ name: 'API_KEY', value: SECRET }] },
        accept_risk: true,
      });
    expect((await add('exits@^1')).body.code).toBe('unpinned_package');
    expect((await add('exits@1.0.0')).body).toMatchObject({
      code: 'exited_at_start',
      detail: expect.stringMatching(/code 2.*No key: \[secret\]$/),
    });
    await expect.poll(() => gateway.traces('')).toEqual([]);
    expect(await allDocuments(gateway.sluice)).toMatchObject({ sandboxes: [] });
    expect((await admin.request('GET', '/api/connectors/bad')).status).toBe(404);
  });
});
