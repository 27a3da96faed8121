// The Service, Secret and Deployment of one sandbox. Of its secrets they hold only the runner's token.
import type {
  V1Container,
  V1Deployment,
  V1PodSpec,
  V1Secret,
  V1Service,
} from '@kubernetes/client-node';
import { PACKAGE_FOLDER } from '../../../runner/protocol.ts';
import type { Phase, SandboxSpec } from '../driver.ts';
import { hostAliases } from '../egress/routes.ts';

/** The chart's NetworkPolicy names this port and the role label. */
export const RUNNER_PORT = 8421;
const ROLE_LABEL = 'sluice/role';
export const INSTANCE_LABEL = 'sluice/instance';
export const SANDBOX_LABEL = 'sluice/sandbox';
/** Not a label, whose value has rules that a connector's name need not follow. */
export const SITE_ANNOTATION = 'sluice/site';

export const NETWORK_CHECK = 'check-network';
export const NETWORK_IS_OPEN = 3;
/**
 * A cluster stores a NetworkPolicy whether or not anything enforces it, and a plugin that does may
 * take a moment over a new pod. So the pod goes on only once it cannot reach the cluster's API.
 */
const CHECK_NETWORK = `
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = process.env;
  (function attempt(left) {
    const socket = require('node:net').connect({ host, port, timeout: 1500 });
    socket.on('error', () => process.exit(0)).on('timeout', () => process.exit(0));
    socket.on('connect', () => {
      socket.destroy();
      if (left === 0) process.exit(${NETWORK_IS_OPEN});
      setTimeout(attempt, 500, left - 1);
    });
  })(16);`;

const USER = 1000;
const IDLE_CPUS = 0.05;
const IDLE_MEMORY_BYTES = 128 * 1024 * 1024;

export interface PodPlan {
  /** Of all three objects, and never used again. */
  name: string;
  site: string;
  instance: string;
  image: string;
  spec: SandboxSpec;
}

export function labelsOf({ instance, name }: PodPlan): Record<string, string> {
  return { [ROLE_LABEL]: 'sandbox', [INSTANCE_LABEL]: instance, [SANDBOX_LABEL]: name };
}

export function serviceFor(plan: PodPlan): V1Service {
  const labels = labelsOf(plan);
  return {
    metadata: { name: plan.name, labels, annotations: { [SITE_ANNOTATION]: plan.site } },
    // The install runs in an init container, while the pod is not ready.
    spec: { selector: labels, ports: [{ port: RUNNER_PORT }], publishNotReadyAddresses: true },
  };
}

export function secretFor(plan: PodPlan, service: V1Service): V1Secret {
  return {
    metadata: ownedBy(service, plan),
    immutable: true,
    stringData: { token: plan.spec.token },
  };
}

export function deploymentFor(plan: PodPlan, service: V1Service): V1Deployment {
  const labels = labelsOf(plan);
  return {
    metadata: ownedBy(service, plan),
    spec: {
      replicas: 1,
      selector: { matchLabels: labels },
      // A mesh's sidecar would give the pod a way out.
      template: {
        metadata: {
          labels: { ...labels, 'sidecar.istio.io/inject': 'false' },
          annotations: { 'linkerd.io/inject': 'disabled' },
        },
        spec: podFor(plan),
      },
    },
  };
}

/** Deleting the Service then deletes all, so Sluice needs no right to read or delete a Secret. */
function ownedBy(service: V1Service, plan: PodPlan): V1Secret['metadata'] {
  const { name } = plan;
  const owner = { apiVersion: 'v1', kind: 'Service', name, uid: service.metadata?.uid ?? '' };
  return { name, labels: labelsOf(plan), ownerReferences: [owner] };
}

function podFor(plan: PodPlan): V1PodSpec {
  const { egress, limits } = plan.spec;
  const sizeLimit = String(limits.tmpBytes);
  return {
    automountServiceAccountToken: false,
    enableServiceLinks: false,
    terminationGracePeriodSeconds: 1,
    // The runner answers look-ups, and reports them as refusals.
    dnsPolicy: 'None',
    dnsConfig: { nameservers: ['127.0.0.1'] },
    hostAliases: hostAliases(egress).map(({ address, host }) => ({
      ip: address,
      hostnames: [host],
    })),
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      seccompProfile: { type: 'RuntimeDefault' },
      sysctls: [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }],
    },
    initContainers: [
      confined(plan, { name: NETWORK_CHECK, command: ['node', '--eval', CHECK_NETWORK] }),
      runnerFor(plan, 'install'),
    ],
    containers: [runnerFor(plan, 'serve')],
    volumes: [
      { name: 'package', emptyDir: { sizeLimit } },
      { name: 'install-tmp', emptyDir: { medium: 'Memory', sizeLimit } },
      { name: 'serve-tmp', emptyDir: { medium: 'Memory', sizeLimit } },
    ],
  };
}

function runnerFor(plan: PodPlan, phase: Phase): V1Container {
  return confined(plan, {
    name: phase,
    env: [
      { name: 'SLUICE_RUNNER_PORT', value: String(RUNNER_PORT) },
      {
        name: 'SLUICE_RUNNER_TOKEN',
        valueFrom: { secretKeyRef: { name: plan.name, key: 'token' } },
      },
    ],
    volumeMounts: [
      { name: 'package', mountPath: PACKAGE_FOLDER, readOnly: phase === 'serve' },
      { name: `${phase}-tmp`, mountPath: '/tmp' },
    ],
  });
}

function confined(
  { image, spec: { limits } }: PodPlan,
  own: Pick<V1Container, 'name' | 'command' | 'env' | 'volumeMounts'>,
): V1Container {
  const amounts = (cpus: number, bytes: number) => ({
    cpu: `${Math.ceil(cpus * 1000)}m`,
    memory: String(bytes),
  });
  return {
    ...own,
    image,
    // Left out, the requests would equal the limits, and every idle server would hold a whole CPU.
    resources: {
      limits: amounts(limits.cpus, limits.memoryBytes),
      requests: amounts(
        Math.min(limits.cpus, IDLE_CPUS),
        Math.min(limits.memoryBytes, IDLE_MEMORY_BYTES),
      ),
    },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
}
