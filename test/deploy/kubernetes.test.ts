// The chart and the driver on a real API server. No pod runs: see support/kubelet.ts.
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { Outbound } from '../../core/outbound/outbound.ts';
import { driverOver } from '../../core/sandbox/drivers/confined.ts';
import { Kubernetes } from '../../core/sandbox/drivers/kubernetes.ts';
import { startRegistry } from '../sandbox/support/registry.ts';
import { LIMITS, openSession, startListener, TOKEN } from '../sandbox/support/sandboxes.ts';
import { wireClient } from '../support/agent.ts';
import { textOf } from '../support/scene.ts';
import { startSluice } from '../support/sluice.ts';
import { CHART, startCluster } from './support/cluster.ts';
import { startKubelet } from './support/kubelet.ts';
import { useScratch } from './support/programs.ts';

const NAMESPACE = 'sluice-sandboxes';
const CORE = `/api/v1/namespaces/${NAMESPACE}`;
const POLICIES = `/apis/networking.k8s.io/v1/namespaces/${NAMESPACE}/networkpolicies`;
const IMAGE = 'registry.example.com/mcp-stdio-runner:1';
const RESTRICTED = { 'pod-security.kubernetes.io/enforce': 'restricted' };

const scratch = useScratch();
const cluster = await startCluster(scratch);
await cluster.request('POST', '/api/v1/namespaces', {
  metadata: { name: 'sluice', labels: RESTRICTED },
});
await cluster.helm(
  ...`install sluice ${CHART} --namespace sluice`.split(' '),
  '--set=image.repository=registry.example.com/sluice,image.pullSecrets={pull}',
  '--set=publicUrl=https://sluice.example.com,existingSecret=sluice,certificatesSecret=tls',
  `--set=temporal.address=temporal:7233,sandboxes.image=${IMAGE}`,
  '--set=ingress.enabled=true,ingress.tlsSecret=web,ingress.className=web',
);
const worker = await cluster.signInAs('sluice', 'sluice-worker');
const kubelet = await startKubelet(cluster, scratch, NAMESPACE);
const registry = await startRegistry();
const probe = await registry.publish('probe');
const outbound = new Outbound([]);
process.env.KUBECONFIG = worker.kubeconfig;
process.env.npm_config_registry = registry.url;
afterAll(() => {
  registry.close();
  return outbound.close();
});

const open = (options?) =>
  Kubernetes.open({ instance: 'one', image: IMAGE, namespace: NAMESPACE, ...options });
const newDriver = async (options?) => driverOver(await open(options), { outbound });
const driver = await newDriver();
const specFor = (name, { program, ...spec } = {}) => ({
  name,
  program: { runner: 'npx', package: probe, args: [], env: {}, ...program },
  egress: [],
  token: TOKEN,
  limits: LIMITS,
  temporary: false,
  ...spec,
});

async function start(
  name,
  { on = driver, signal = new AbortController().signal, output = [], ...spec } = {},
) {
  const refused = [];
  const events = {
    stage() {},
    output: (line) => output.push(line),
    refused: (at) => refused.push(at),
  };
  const sandbox = await on.start(specFor(name, spec), events, signal);
  return { ...sandbox, refused, ...(await openSession(sandbox.url)) };
}

async function objects() {
  const paths = ['services', 'secrets', 'pods'].map((kind) => `${CORE}/${kind}`);
  paths.push(`/apis/apps/v1/namespaces/${NAMESPACE}/deployments`);
  return (await Promise.all(paths.map(cluster.list))).flat();
}

describe('the chart', () => {
  test('has its pods admitted under the restricted level', async () => {
    const roles = async () =>
      (await cluster.list('/api/v1/namespaces/sluice/pods')).map(
        ({ spec }) => spec.containers[0].args[2],
      );
    await expect
      .poll(async () => (await roles()).sort())
      .toEqual(['api', 'api', 'worker', 'worker']);
    expect((await cluster.request('GET', CORE)).metadata.labels).toMatchObject(RESTRICTED);
  });

  test('lets the worker read no Secret and change no policy, and the API do nothing', async () => {
    const api = await cluster.signInAs('sluice', 'sluice-api');
    for (const [{ token }, method, path] of [
      [worker, 'GET', `${CORE}/secrets`],
      [worker, 'GET', '/api/v1/namespaces/sluice/secrets'],
      [worker, 'GET', '/api/v1/namespaces/sluice/pods'],
      [worker, 'DELETE', `${POLICIES}/sluice-sandbox`],
      [api, 'GET', `${CORE}/pods`],
    ])
      await expect(cluster.request(method, path, undefined, token)).rejects.toThrow(': 403');
  });
});

describe('the driver', () => {
  afterEach(() =>
    expect.poll(async () => (await objects()).map(({ metadata }) => metadata.name)).toEqual([]),
  );

  test('installs, serves, keeps secrets out of the cluster and dials only declared hosts', async () => {
    const [declared, other] = await Promise.all([startListener(), startListener()]);
    onTestFinished(() => [declared, other].forEach((listener) => listener.close()));
    const server = await start('Long_name_'.repeat(5).slice(0, 48), {
      program: { env: { API_KEY: 'planted-secret' }, args: ['--planted-argument'] },
      egress: [`127.0.0.1:${declared.port}`, 'db.example.com:5432'],
    });
    const { value: identity } = await server.probe('identity');
    expect(identity).toMatchObject({
      args: ['--planted-argument'],
      env: { API_KEY: 'planted-secret' },
    });
    expect(await server.probe('write', { path: '/opt/package/x' })).toEqual({ error: 'EROFS' });
    expect(await server.probe('write', { path: '/tmp/x' })).toEqual({ value: 'written' });
    const get = ({ port }) => server.probe('fetch', { url: `http://127.0.0.1:${port}` });
    expect(await get(declared)).toEqual({ value: 'hello from the host' });
    await get(other);
    expect(other.connections).toBe(0);
    expect(server.refused).toMatchObject([{ port: other.port, reason: 'undeclared' }]);

    const stored = await objects();
    expect(stored).toHaveLength(4);
    expect(JSON.stringify(stored)).not.toMatch(new RegExp(`planted|${TOKEN}`));
    const [{ spec }] = await cluster.list(`${CORE}/pods`);
    expect(spec).toMatchObject({
      automountServiceAccountToken: false,
      hostAliases: [{ hostnames: ['db.example.com'] }],
    });
    for (const { resources } of [...spec.initContainers, ...spec.containers])
      expect(resources.limits).toEqual({ cpu: '1', memory: String(LIMITS.memoryBytes) });

    await server.stop();
    expect(await server.ended).toBeUndefined();
  });

  test("serves an agent's call through an API and a worker that have the chart's settings", async () => {
    const [pod] = await cluster.list('/api/v1/namespaces/sluice/pods');
    const settings = pod.spec.containers[0].env.filter(
      ({ name, value }) => value && name.startsWith('SLUICE_SANDBOX_'),
    );
    const env = Object.fromEntries(settings.map(({ name, value }) => [name, value]));
    await using api = await startSluice({ role: 'api', env });
    const replica = await api.replica({
      role: 'worker',
      env: { KUBECONFIG: worker.kubeconfig, npm_config_registry: registry.url },
    });
    onTestFinished(() => replica.stop());
    const stdio = { runner: 'npx', package: probe };
    await api.admin.post('/api/connectors', { name: 'local', stdio, accept_risk: true });
    const { name, key } = await api.admin.addAgent(['connector:local']);

    expect(textOf(await wireClient(api, key).call('local__echo', { value: 7 }))).toBe(
      '{"value":7}',
    );
    await api.admin.delete(`/api/agents/${name}`);
    await api.admin.delete('/api/connectors/local');
    await expect.poll(objects).toHaveLength(0);
  }, 180_000);

  test('a server that the kernel kills ran out of memory', async () => {
    const server = await start('greedy');
    kubelet.kill('greedy', 'OOMKilled');
    expect(await server.ended).toMatchObject({ code: 'out_of_memory' });
  });

  test('a package that does not exist says so', async () => {
    await expect(
      start('absent', { program: { package: 'absent@1.0.0' }, temporary: true }),
    ).rejects.toMatchObject({ code: 'package_not_found' });
  });

  const waiting = (reason, message) => ({
    initContainerStatuses: [
      {
        name: 'check-network',
        image: IMAGE,
        imageID: '',
        ready: false,
        restartCount: 0,
        state: { waiting: { reason, message } },
      },
    ],
  });
  const unscheduled = {
    conditions: [{ type: 'PodScheduled', status: 'False', message: '0/3 nodes are available' }],
  };

  test.each([
    [
      'unpulled',
      { status: waiting('ErrImagePull', 'not found') },
      `could not pull the runner image ${IMAGE} (not found)`,
    ],
    [
      'evicted',
      { status: { phase: 'Failed', reason: 'Evicted', message: 'Disk full.' } },
      'its pod was evicted (Disk full.)',
    ],
    ['unenforced', { enforcesPolicy: false }, 'its NetworkPolicy is not enforced'],
  ])('a pod that is %s fails the start with its own message', async (name, trouble, message) => {
    kubelet.trouble(name, trouble);
    const downloads = registry.requests.length;
    await expect(start(name)).rejects.toThrow(message);
    expect(registry.requests).toHaveLength(downloads);
  });

  test('a pod that finds no node is waited for, says why, and can be called off', async () => {
    kubelet.trouble('homeless', { status: unscheduled });
    const [output, calledOff] = [[], new AbortController()];
    const starting = start('homeless', { output, signal: calledOff.signal });
    await expect.poll(() => output).toEqual(['[Kubernetes: 0/3 nodes are available]']);
    calledOff.abort(new Error('called off'));
    await expect(starting).rejects.toThrow('called off');
  });

  test('a runner that cannot be reached is given up on', async () => {
    kubelet.trouble('walled', { unreachable: true });
    await expect(start('walled', { on: await newDriver({ patienceMs: 6_000 }) })).rejects.toThrow(
      /not up in 6 s \(the runner cannot be reached/,
    );
  });

  test('a pod that admission refuses fails the start with the reason', async () => {
    const path = `${CORE}/limitranges`;
    const limits = [{ type: 'Container', max: { memory: '64Mi' } }];
    await cluster.request('POST', path, { metadata: { name: 'small' }, spec: { limits } });
    onTestFinished(() => cluster.request('DELETE', `${path}/small`));
    await expect(start('large')).rejects.toThrow(
      /refused its pod .*maximum memory usage per Container is 64Mi/,
    );
  });

  test('nothing starts under a policy that opens egress, or under none', async () => {
    const spec = { podSelector: {}, policyTypes: ['Egress'], egress: [{}] };
    await cluster.request('POST', POLICIES, { metadata: { name: 'open' }, spec });
    await expect(start('probe')).rejects.toThrow('The NetworkPolicy "open"');
    await cluster.request('DELETE', `${POLICIES}/open`);

    const { metadata, spec: own } = await cluster.request('GET', `${POLICIES}/sluice-sandbox`);
    await cluster.request('DELETE', `${POLICIES}/${metadata.name}`);
    await expect(start('probe')).rejects.toThrow('No NetworkPolicy');
    await cluster.request('POST', POLICIES, { metadata: { name: metadata.name }, spec: own });
  });

  test('what is missing is named', async () => {
    await expect(open({ image: undefined })).rejects.toThrow('set sandboxes.image');
    await expect(open({ namespace: 'sluice' })).rejects.toThrow(
      /answered 403: .* cannot list resource "networkpolicies"/,
    );
    const program = { runner: 'image', image: `server@sha256:${'a'.repeat(64)}` };
    await expect(start('image', { program })).rejects.toThrow('needs Docker');
  });

  test("clearing up takes a dead worker's pod, but not a live one's or another instance's", async () => {
    const [dead, stranger] = await Promise.all([open(), open({ instance: 'two' })]);
    const prepare = (on, name) =>
      on.prepare(specFor(name), { output() {} }, new AbortController().signal);
    const exited = {
      name: 'serve',
      image: IMAGE,
      imageID: '',
      ready: false,
      restartCount: 1,
      state: { running: {} },
      lastState: { terminated: { exitCode: 1 } },
    };
    kubelet.trouble('spent', { status: { containerStatuses: [exited] } });
    for (const name of ['starting', 'removed', 'foreign'])
      kubelet.trouble(name, { status: unscheduled });
    await Promise.all([
      ...['spent', 'starting', 'removed'].map((name) => prepare(dead, name)),
      prepare(stranger, 'foreign'),
    ]);
    await expect
      .poll(async () => JSON.stringify(await cluster.list(`${CORE}/pods`)))
      .toContain('lastState":{"terminated');
    const sites = async () =>
      (await cluster.list(`${CORE}/services`)).map(
        ({ metadata }) => metadata.annotations['sluice/site'],
      );

    await driver.removeOrphans(['spent', 'starting']);
    expect(await sites()).toEqual(['foreign', 'starting']);
    await prepare(await open(), 'starting');
    expect(await sites()).toEqual(['foreign', 'starting']);
    await Promise.all([driver.remove('starting'), stranger.remove('foreign')]);
  });
});
