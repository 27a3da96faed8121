import type { Duplex } from 'node:stream';
import type { Target } from '../../../runner/protocol.ts';
import type { Trust } from '../../outbound/address.ts';
import { type Outbound, RefusedAddressError } from '../../outbound/outbound.ts';
import type { RefusedHost } from '../driver.ts';
import type { RegistryHosts } from './registry.ts';
import { allowList, normalHost } from './routes.ts';

const MAX_CONNECTIONS = 512;
const STATUS = { refused: 403, unreachable: 502, busy: 503 };

interface EgressOptions {
  egress: string[];
  registry: RegistryHosts | undefined;
  outbound: Outbound;
  refused: (refusal: RefusedHost) => void;
}

/** One sandbox's way out. A name that is not allowed is never even resolved. */
export class EgressProxy {
  readonly #options: EgressOptions;
  readonly #declaredTrust: (target: Target) => Trust | undefined;
  #connections = 0;

  constructor(options: EgressOptions) {
    this.#options = options;
    this.#declaredTrust = allowList(options.egress);
  }

  /** @returns the connection, or the HTTP status of why there is none */
  async dial(asked: Target): Promise<Duplex | number> {
    const host = normalHost(asked.host);
    if (!host) return STATUS.refused;
    if (this.#connections >= MAX_CONNECTIONS) return STATUS.busy;
    this.#connections++;
    const dialled = await this.#dialIfAllowed({ host, port: asked.port });
    if (typeof dialled === 'number') this.#connections--;
    else dialled.once('close', () => this.#connections--);
    return dialled;
  }

  /** The sandbox asked DNS for a name, which it does only for one that it cannot reach. */
  lookedUp(name: string): void {
    const host = normalHost(name);
    if (host) this.#options.refused({ host, reason: 'undeclared' });
  }

  async #dialIfAllowed(target: Target): Promise<Duplex | number> {
    const { registry, outbound, refused } = this.#options;
    const trust = this.#declaredTrust(target) ?? ((await registry?.includes(target)) && 'admin');
    if (!trust) {
      refused({ ...target, reason: 'undeclared' });
      return STATUS.refused;
    }
    try {
      return await outbound.dial(target.host, target.port, trust);
    } catch (error) {
      if (!(error instanceof RefusedAddressError)) return STATUS.unreachable;
      refused({ ...target, reason: 'forbidden_address' });
      return STATUS.refused;
    }
  }
}
