// All that Sluice asks of the Kubernetes API. The chart's Role grants exactly this.
import {
  ApiException,
  AppsV1Api,
  CoreV1Api,
  KubeConfig,
  NetworkingV1Api,
  Observable,
  type ConfigurationOptions,
  type V1Deployment,
  type V1NetworkPolicy,
  type V1Pod,
  type V1Secret,
  type V1Service,
} from '@kubernetes/client-node';

const REQUEST_TIMEOUT_MS = 15_000;

const WITH_DEADLINE: ConfigurationOptions = {
  middlewareMergeStrategy: 'append',
  middleware: [
    {
      pre(request) {
        request.setSignal(AbortSignal.timeout(REQUEST_TIMEOUT_MS));
        return new Observable(Promise.resolve(request));
      },
      post: (response) => new Observable(Promise.resolve(response)),
    },
  ],
};

/** One namespace, reached as the pod's service account or through `KUBECONFIG`. */
export class Cluster {
  readonly namespace: string;
  readonly #core: CoreV1Api;
  readonly #apps: AppsV1Api;
  readonly #networking: NetworkingV1Api;

  constructor(namespace: string | undefined) {
    const config = new KubeConfig();
    config.loadFromDefault();
    this.namespace =
      namespace ?? config.getContextObject(config.getCurrentContext())?.namespace ?? 'default';
    this.#core = config.makeApiClient(CoreV1Api);
    this.#apps = config.makeApiClient(AppsV1Api);
    this.#networking = config.makeApiClient(NetworkingV1Api);
  }

  async policies(): Promise<V1NetworkPolicy[]> {
    const list = this.#networking.listNamespacedNetworkPolicy(this.#here({}), WITH_DEADLINE);
    return (await list.catch(explain)).items;
  }

  async services(labelSelector: string): Promise<V1Service[]> {
    const list = this.#core.listNamespacedService(this.#here({ labelSelector }), WITH_DEADLINE);
    return (await list.catch(explain)).items;
  }

  async pods(labelSelector: string): Promise<V1Pod[]> {
    const list = this.#core.listNamespacedPod(this.#here({ labelSelector }), WITH_DEADLINE);
    return (await list.catch(explain)).items;
  }

  deployment(name: string): Promise<V1Deployment> {
    return this.#apps.readNamespacedDeployment(this.#here({ name }), WITH_DEADLINE).catch(explain);
  }

  createService(body: V1Service): Promise<V1Service> {
    return this.#core.createNamespacedService(this.#here({ body }), WITH_DEADLINE).catch(explain);
  }

  async createSecret(body: V1Secret): Promise<void> {
    await this.#core.createNamespacedSecret(this.#here({ body }), WITH_DEADLINE).catch(explain);
  }

  async createDeployment(body: V1Deployment): Promise<void> {
    await this.#apps.createNamespacedDeployment(this.#here({ body }), WITH_DEADLINE).catch(explain);
  }

  /** The cluster then deletes all that the Service owns. */
  async deleteService(name: string): Promise<void> {
    await this.#core
      .deleteNamespacedService(this.#here({ name, propagationPolicy: 'Background' }), WITH_DEADLINE)
      .catch(
        (error: Error) => (error instanceof ApiException && error.code === 404) || explain(error),
      );
  }

  #here<Request>(request: Request): Request & { namespace: string } {
    return { ...request, namespace: this.namespace };
  }
}

/** The client's own message is a dump of the reply, headers and all. */
function explain(error: Error): never {
  if (!(error instanceof ApiException)) {
    const { message } = error.cause instanceof Error ? error.cause : error;
    throw new Error(`the Kubernetes API does not answer (${message}).`);
  }
  const body: unknown = error.body;
  const isStatus = typeof body === 'string' && body.startsWith('{');
  const { message } = isStatus ? (JSON.parse(body) as { message?: string }) : {};
  throw new Error(`Kubernetes answered ${error.code}${message ? `: ${message}` : ''}.`);
}
