// Stands in for the kubelet and kube-proxy. It runs a pod's containers as bubblewrap processes, with
// the commands, variables and mounts of the pod's own spec, and writes the pod's status.
import { once } from 'node:events';
import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from 'vitest';
import { projectRoot } from '../../../cli/launcher/shell.js';
import { provideBwrap } from '../../../cli/sandbox-tools.ts';
import { baseArguments } from '../../../core/sandbox/drivers/bubblewrap-arguments.ts';
import { splice } from '../../../runner/streams.ts';
import { run } from './programs.ts';

const NODE_PREFIX = join(realpathSync(process.execPath), '../..');
const RUNNER = ['node', '--import', '/opt/pod-network.mjs', '/opt/sluice/runner/main.mjs'];

export async function startKubelet(cluster, scratch, namespace) {
  const base = `/api/v1/namespaces/${namespace}`;
  const bwrap = await provideBwrap();
  await run(process.execPath, [join(projectRoot, 'runner/pack.ts'), scratch.path('image')]);
  const pods = new Map();
  const troubles = new Map();
  let isStopped = false;

  const setStatus = (pod, status) =>
    cluster.request('PATCH', `${base}/pods/${pod.metadata.name}/status`, { status });

  async function environmentOf({ env = [] }) {
    const own = env.map(async ({ name, value, valueFrom }) => {
      if (!valueFrom) return [name, value];
      const { data } = await cluster.request(
        'GET',
        `${base}/secrets/${valueFrom.secretKeyRef.name}`,
      );
      return [name, atob(data[valueFrom.secretKeyRef.key])];
    });
    return {
      PATH: '/opt/node/bin:/usr/bin:/bin',
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: String(cluster.port),
      ...Object.fromEntries(await Promise.all(own)),
    };
  }

  async function startContainer(pod, container, { enforcesPolicy = true }) {
    const folder = (name) => {
      const path = scratch.path(pod.metadata.uid, name);
      mkdirSync(path, { recursive: true });
      return path;
    };
    const hosts = join(folder('etc'), 'hosts');
    const aliases = pod.spec.hostAliases ?? [];
    writeFileSync(
      hosts,
      aliases.map(({ ip, hostnames }) => `${ip} ${hostnames.join(' ')}\n`).join(''),
    );
    const args = [
      baseArguments(),
      enforcesPolicy ? ['--unshare-net'] : [],
      ['--ro-bind', NODE_PREFIX, '/opt/node', '--ro-bind', scratch.path('image'), '/opt/sluice'],
      ['--ro-bind', join(import.meta.dirname, 'pod-network.mjs'), '/opt/pod-network.mjs'],
      ['--ro-bind', hosts, '/etc/hosts', '--bind', folder(container.name), '/run/pod'],
      (container.volumeMounts ?? []).flatMap(({ name, mountPath, readOnly }) => [
        readOnly ? '--ro-bind' : '--bind',
        folder(name),
        mountPath,
      ]),
      container.securityContext.readOnlyRootFilesystem ? ['--remount-ro', '/'] : [],
      container.command ?? RUNNER,
    ].flat();
    const started = scratch.start(bwrap, args, { env: await environmentOf(container) });
    return { ...started, socket: join(folder(container.name), 'socket') };
  }

  /** Listens at the address of the Service that selects the pod, from when the runner does. */
  async function route(pod, { socket, exited }) {
    const hasExited = exited.then(() => true);
    while (!existsSync(socket)) if (await Promise.race([hasExited, sleep(50)])) return;
    await sleep(300);
    const { spec } = (await cluster.list(`${base}/services`)).find(({ spec }) =>
      Object.entries(spec.selector).every(([key, value]) => pod.metadata.labels[key] === value),
    );
    const server = createServer((client) => splice(client, connect(socket)));
    await once(server.listen(spec.ports[0].port, spec.clusterIP), 'listening');
    await exited;
    server.close();
  }

  async function runPod(pod, own) {
    const trouble = troubles.get(own.connector) ?? {};
    if (trouble.status) return setStatus(pod, trouble.status);
    for (const [list, field] of [
      [pod.spec.initContainers, 'initContainerStatuses'],
      [pod.spec.containers, 'containerStatuses'],
    ]) {
      const statuses = [];
      for (const [index, container] of list.entries()) {
        const report = (states) => {
          const { name, image } = container;
          statuses[index] = { name, image, imageID: '', ready: false, restartCount: 0, ...states };
          return setStatus(pod, { [field]: statuses });
        };
        own.running = await startContainer(pod, container, trouble);
        await report({ state: { running: {} } });
        if (!trouble.unreachable) await route(pod, own.running);
        const exitCode = (await own.running.exited) ?? 137;
        const terminated = { exitCode, reason: own.reason ?? (exitCode ? 'Error' : 'Completed') };
        if (exitCode !== 0 || container.name === 'serve')
          return report({
            state: { waiting: { reason: 'CrashLoopBackOff' } },
            lastState: { terminated },
          });
        await report({ state: { terminated } });
      }
    }
  }

  const syncing = (async () => {
    while (!isStopped) {
      const present = await cluster.list(`${base}/pods`);
      for (const pod of present.filter(({ metadata }) => !pods.has(metadata.uid))) {
        const connector = /^mcp-stdio-(.+)-\w+$/.exec(pod.metadata.labels['sluice/sandbox'])[1];
        const own = { connector, pod };
        pods.set(pod.metadata.uid, own);
        // A pod may be deleted at any step.
        runPod(pod, own).catch(() => {});
      }
      for (const [uid, own] of pods)
        if (!present.some(({ metadata }) => metadata.uid === uid))
          own.running?.signalGroup('SIGKILL');
      await sleep(200);
    }
  })();
  afterAll(() => {
    isStopped = true;
    return syncing;
  });

  const latest = (connector) => [...pods.values()].findLast((own) => own.connector === connector);
  return {
    podOf: (connector) => latest(connector)?.pod,
    /** `status` is reported in place of running the pod; or `unreachable`; or `enforcesPolicy: false`. */
    trouble: (connector, trouble) => troubles.set(connector, trouble),
    kill(connector, reason) {
      Object.assign(latest(connector), { reason }).running.signalGroup('SIGKILL');
    },
    setStatus: (connector, status) => setStatus(latest(connector).pod, status),
  };
}
