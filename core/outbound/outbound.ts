import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect as connectTcp, isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { getProxyForUrl } from 'proxy-from-env';
import { Agent, buildConnector, Client, type Dispatcher, Pool, ProxyAgent } from 'undici';
import {
  addressRefusal,
  classifyAddress,
  type Network,
  type Trust,
  unbracketed,
} from './address.ts';

const CONNECT_TIMEOUT_MS = 10_000;
/** Callers set their own deadlines, and an event stream may be silent for hours. */
const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

export class RefusedAddressError extends Error {}

/** The one way out. Every connection is resolved, classified and dialled here; none redirects. */
export class Outbound {
  readonly #trustedNetworks: Network[];
  readonly #agents: Record<Trust, Agent>;

  constructor(trustedNetworks: Network[]) {
    this.#trustedNetworks = trustedNetworks;
    const agentFor = (trust: Trust) =>
      new Agent({ factory: (origin) => this.#dispatcherFor(new URL(origin), trust) });
    this.#agents = { admin: agentFor('admin'), public: agentFor('public') };
  }

  dispatcher(trust: Trust): Dispatcher {
    return this.#agents[trust];
  }

  /** A TCP connection. An IPv6 address stands in brackets. */
  async dial(host: string, port: number, trust: Trust): Promise<Duplex> {
    const proxy = proxyFor(new URL(`${port === 80 ? 'http' : 'https'}://${host}:${port}`));
    // What is spoken on it is the caller's business, so only the address is judged.
    const origin = new URL(`https://${host}:${port}`);
    if (proxy) {
      await this.#checkForProxy(origin, trust);
      return tunnelThrough(new URL(proxy), `${host}:${port}`);
    }
    // Whoever owns a name could point it at this machine, where Sluice's own stores listen.
    const checked = (await this.#allowedAddresses(origin, trust)).filter(
      ({ address }) => isLoopbackName(hostOf(origin)) || !isLoopbackName(address),
    );
    if (checked.length === 0)
      throw new RefusedAddressError('Only localhost may name this machine.');
    const socket = connectTcp({
      host: hostOf(origin),
      port,
      noDelay: true,
      allowHalfOpen: true,
      autoSelectFamily: true,
      lookup: (_host, _options, found) => found(null, checked),
    });
    try {
      await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
      return socket;
    } catch (error) {
      socket.destroy();
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.#agents).map((agent) => agent.destroy()));
  }

  #dispatcherFor(origin: URL, trust: Trust): Dispatcher {
    const proxy = proxyFor(origin);
    if (!proxy) return new Pool(origin, { ...NO_TIMEOUTS, connect: this.#dialler(origin, trust) });

    return new ProxyAgent({
      uri: proxy,
      ...NO_TIMEOUTS,
      factory: (target, options: Pool.Options) =>
        new Pool(target, {
          ...options,
          connect: checkedFirst(
            () => this.#checkForProxy(origin, trust),
            options.connect as buildConnector.connector,
          ),
        }),
    });
  }

  #dialler(origin: URL, trust: Trust): buildConnector.connector {
    let checked: LookupAddress[] = [];
    // The socket is given the addresses that passed, so a second DNS answer cannot swap them.
    const connect = buildConnector({
      timeout: CONNECT_TIMEOUT_MS,
      allowH2: false,
      autoSelectFamily: true,
      lookup: (_host, _options, found) => found(null, checked),
    });
    return checkedFirst(async () => {
      checked = await this.#allowedAddresses(origin, trust);
    }, connect);
  }

  /** Behind a proxy, outside names often resolve only there; what does resolve here must pass. */
  async #checkForProxy(origin: URL, trust: Trust): Promise<void> {
    try {
      await this.#allowedAddresses(origin, trust);
    } catch (error) {
      const mayGoUnresolved = trust === 'admin' || origin.protocol === 'https:';
      if (error instanceof RefusedAddressError || !mayGoUnresolved) throw error;
    }
  }

  async #allowedAddresses(origin: URL, trust: Trust): Promise<LookupAddress[]> {
    const policy = {
      trust,
      secure: origin.protocol === 'https:',
      trustedNetworks: this.#trustedNetworks,
    };
    const addresses = await lookup(hostOf(origin), { all: true });
    const refusals = addresses.map(({ address }) => addressRefusal(address, policy));
    const allowed = addresses.filter((_, index) => !refusals[index]);
    if (allowed.length === 0) throw new RefusedAddressError(refusals[0]);
    return allowed;
  }
}

function proxyFor(origin: URL): string {
  return isLoopbackName(hostOf(origin)) ? '' : getProxyForUrl(origin.href);
}

async function tunnelThrough(proxy: URL, authority: string): Promise<Duplex> {
  const client = new Client(proxy.origin, { allowH2: false });
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`));
  try {
    const { statusCode, socket } = await client.connect({
      path: authority,
      headers: {
        host: authority,
        ...(proxy.username && { 'proxy-authorization': `Basic ${login.toString('base64')}` }),
      },
      signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS),
    });
    if (statusCode === 200) return socket;
    socket.on('error', () => {}).destroy();
    throw new Error(`The proxy answered ${statusCode}.`);
  } finally {
    void client.close();
  }
}

function checkedFirst(
  check: () => Promise<void>,
  connect: buildConnector.connector,
): buildConnector.connector {
  return (options, connected) => {
    check()
      .then(() => connect(options, connected))
      .catch((error: Error) => connected(error, null));
  };
}

function hostOf(origin: URL): string {
  return unbracketed(origin.hostname);
}

function isLoopbackName(host: string): boolean {
  return host === 'localhost' || (isIP(host) !== 0 && classifyAddress(host) === 'loopback');
}
