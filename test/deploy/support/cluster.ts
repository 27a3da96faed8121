// A real control plane on loopback: it validates, admits, makes pods and collects garbage.
import { randomInt, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { vi } from 'vitest';
import { projectRoot } from '../../../cli/launcher/shell.js';
import { freePort } from '../../support/ports.ts';
import { makeCertificates } from './certificates.ts';
import { program, run } from './programs.ts';

export const CHART = join(projectRoot, 'deploy/helm/sluice');
const CONTROLLERS = ['deployment', 'replicaset', 'garbage-collector', 'serviceaccount'];

export async function startCluster(scratch) {
  const [port, etcdPort, peerPort] = await Promise.all([freePort(), freePort(), freePort()]);
  const url = `https://127.0.0.1:${port}`;
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const { ca, cert, key } = await makeCertificates(scratch.path('cluster'));
  const adminToken = randomUUID();
  writeFileSync(scratch.path('tokens.csv'), `${adminToken},admin,admin,system:masters\n`);

  scratch.start(program('etcd'), [
    `--listen-client-urls=${etcd}`,
    `--advertise-client-urls=${etcd}`,
    `--listen-peer-urls=http://127.0.0.1:${peerPort}`,
  ]);
  scratch.start(program('kube-apiserver'), [
    `--etcd-servers=${etcd}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    `--secure-port=${port}`,
    `--tls-cert-file=${cert}`,
    `--tls-private-key-file=${key}`,
    '--token-auth-file=tokens.csv',
    '--authorization-mode=RBAC',
    '--enable-admission-plugins=OwnerReferencesPermissionEnforcement',
    `--service-account-issuer=${url}`,
    `--service-account-key-file=${key}`,
    `--service-account-signing-key-file=${key}`,
    // A Service's address is then one that a test can listen on.
    `--service-cluster-ip-range=127.${randomInt(100, 250)}.${randomInt(250)}.0/24`,
  ]);

  const dispatcher = new Agent({ connect: { ca: readFileSync(ca) } });
  async function request(method, path, body?, token = adminToken) {
    const type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json';
    const response = await fetch(url + path, {
      method,
      dispatcher,
      headers: { authorization: `Bearer ${token}`, 'content-type': type },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${text}`);
    return text.startsWith('{') ? JSON.parse(text) : text;
  }

  function kubeconfig(user, token) {
    const path = scratch.path(`${user}.kubeconfig`);
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': ca } }],
      users: [{ name: user, user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user } }],
      'current-context': 'test',
    };
    writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
    return path;
  }

  await vi.waitFor(() => request('GET', '/readyz'), { timeout: 100_000, interval: 250 });
  const adminConfig = kubeconfig('admin', adminToken);
  scratch.start(program('kube-controller-manager'), [
    `--kubeconfig=${adminConfig}`,
    `--controllers=${CONTROLLERS.map((name) => `${name}-controller`).join()}`,
    '--leader-elect=false',
    '--secure-port=0',
  ]);

  return {
    port,
    request,
    list: async (path) => (await request('GET', path)).items,
    helm: (...args) =>
      run(program('helm'), args, { env: { HOME: scratch.folder, KUBECONFIG: adminConfig } }),
    async signInAs(namespace, account) {
      const path = `/api/v1/namespaces/${namespace}/serviceaccounts/${account}/token`;
      const { token } = (await request('POST', path, { spec: {} })).status;
      return { token, kubeconfig: kubeconfig(account, token) };
    },
  };
}
