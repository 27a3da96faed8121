import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1NetworkPolicy } from '@kubernetes/client-node';
import {
  type Confinement,
  type SandboxEvents,
  SandboxFailure,
  type SandboxSpec,
  type Site,
} from '../driver.ts';
import { Cluster } from './kubernetes-cluster.ts';
import {
  deploymentFor,
  INSTANCE_LABEL,
  labelsOf,
  type PodPlan,
  SANDBOX_LABEL,
  secretFor,
  serviceFor,
  SITE_ANNOTATION,
} from './kubernetes-objects.ts';
import { POLL_MS, SandboxPod } from './kubernetes-pod.ts';
import { isSpent } from './kubernetes-status.ts';
import { mayBeInUse, safeName, siteName } from './names.ts';

/** Enough for an autoscaler to add a node, and for that node to pull the image. */
const PATIENCE_MS = 300_000;
const REMOVAL_PATIENCE_MS = 10_000;

export interface KubernetesOptions {
  instance: string;
  /** The runner image, in a registry that the cluster pulls from. */
  image?: string;
  /** Left out, it is the one that Sluice runs in. */
  namespace?: string;
  /** How long a container may take to be up. */
  patienceMs?: number;
}

export class Kubernetes implements Confinement {
  readonly name = 'kubernetes';
  readonly #cluster: Cluster;
  readonly #options: KubernetesOptions & { image: string };
  readonly #inUse = new Set<string>();

  /** @throws a `no_driver` failure that says what is missing */
  static async open(options: KubernetesOptions): Promise<Kubernetes> {
    const { image, namespace } = options;
    if (!image) {
      throw new SandboxFailure(
        'no_driver',
        'On Kubernetes, local servers need the runner image. Build and push it, then set sandboxes.image in the chart.',
      );
    }
    try {
      const cluster = new Cluster(namespace);
      await cluster.policies();
      return new Kubernetes(cluster, { ...options, image });
    } catch (error) {
      const { message } = error as Error;
      throw new SandboxFailure('no_driver', `Sluice cannot run sandboxes here: ${message}`);
    }
  }

  private constructor(cluster: Cluster, options: KubernetesOptions & { image: string }) {
    this.#cluster = cluster;
    this.#options = options;
  }

  async prepare(spec: SandboxSpec, events: SandboxEvents, signal: AbortSignal): Promise<Site> {
    // Attached to, a container's stdout would put every result into the node's logs.
    if (spec.program.runner === 'image') {
      throw new SandboxFailure(
        'no_driver',
        'A server from an image needs Docker. On Kubernetes, use its npm or Python package.',
      );
    }
    const cluster = this.#cluster;
    const { instance, image, patienceMs = PATIENCE_MS } = this.#options;
    const site = siteName(spec);
    const name = objectName(spec.name);
    const plan: PodPlan = { name, site, instance, image, spec };
    requireNoEgress(await cluster.policies(), labelsOf(plan), cluster.namespace);
    await this.#clear(site);

    const release = () => this.#delete(name).finally(() => this.#inUse.delete(name));
    this.#inUse.add(name);
    try {
      const service = await cluster.createService(serviceFor(plan));
      await cluster.createSecret(secretFor(plan, service));
      await cluster.createDeployment(deploymentFor(plan, service));
      const address = service.spec?.clusterIP ?? '';
      const pod = new SandboxPod({ cluster, name, address, patienceMs, events, signal });
      return { open: (phase) => pod.open(phase), release };
    } catch (error) {
      await release().catch(() => {});
      throw error;
    }
  }

  remove(name: string): Promise<void> {
    return this.#clear(safeName(name));
  }

  /** A runner ends with the Sluice that started it, so one in its first life may be another worker's. */
  async removeOrphans(keep: string[]): Promise<void> {
    const pods = await this.#cluster.pods(this.#ownLabel);
    const spent = new Set(pods.filter(isSpent).map((pod) => pod.metadata?.labels?.[SANDBOX_LABEL]));
    const orphans = (await this.#sandboxes()).filter(({ name, site, ageMs }) => {
      return (!mayBeInUse(site, ageMs, keep) || spent.has(name)) && !this.#inUse.has(name);
    });
    await Promise.all(orphans.map(({ name }) => this.#delete(name)));
  }

  get #ownLabel(): string {
    return `${INSTANCE_LABEL}=${this.#options.instance}`;
  }

  async #sandboxes(): Promise<{ name: string; site: string; ageMs: number }[]> {
    return (await this.#cluster.services(this.#ownLabel)).map(({ metadata }) => ({
      name: metadata?.name ?? '',
      site: metadata?.annotations?.[SITE_ANNOTATION] ?? '',
      ageMs: Date.now() - Number(metadata?.creationTimestamp),
    }));
  }

  async #clear(site: string): Promise<void> {
    const earlier = (await this.#sandboxes()).filter((sandbox) => sandbox.site === site);
    await Promise.all(earlier.map(({ name }) => this.#delete(name)));
  }

  /** A pod on a node that has gone may stay for minutes, and must not hold up its successor. */
  async #delete(name: string): Promise<void> {
    await this.#cluster.deleteService(name);
    for (const giveUpAt = Date.now() + REMOVAL_PATIENCE_MS; Date.now() < giveUpAt;) {
      if ((await this.#cluster.pods(`${SANDBOX_LABEL}=${name}`)).length === 0) return;
      await sleep(POLL_MS);
    }
  }
}

/** A Service's name is a DNS label, and its pod's name has to fit in one too. */
function objectName(connector: string): string {
  const stem = connector.toLowerCase().replaceAll('_', '-').slice(0, 26);
  return `mcp-stdio-${stem}-${randomBytes(4).toString('hex')}`;
}

/** Policies add up, so one that may open the pod's egress undoes the one that closes it. */
function requireNoEgress(
  policies: V1NetworkPolicy[],
  labels: Record<string, string>,
  namespace: string,
): void {
  const covering = policies.filter(
    ({ spec }) =>
      spec?.policyTypes?.includes('Egress') &&
      Object.entries(spec.podSelector?.matchLabels ?? {}).every(
        ([key, value]) => labels[key] === value,
      ),
  );
  const opening = covering.find(({ spec }) => spec?.egress?.length);
  if (opening) {
    throw new SandboxFailure(
      'no_driver',
      `The NetworkPolicy "${opening.metadata?.name}" in the namespace "${namespace}" would let a sandbox out. Remove it, or give sandboxes a namespace of their own.`,
    );
  }
  if (covering.some(({ spec }) => !spec?.podSelector?.matchExpressions?.length)) return;
  throw new SandboxFailure(
    'no_driver',
    `No NetworkPolicy in the namespace "${namespace}" closes a sandbox's egress. The chart installs one.`,
  );
}
