import { request } from 'undici';
import { pythonName } from '../../../runner/install.ts';
import type { Package, Target } from '../../../runner/protocol.ts';
import { type Json, objectOrEmpty, textOrNothing } from '../../json/value.ts';
import type { Outbound } from '../../outbound/outbound.ts';

const PAGE_TIMEOUT_MS = 30_000;
const MAX_PAGE_BYTES = 32 * 1024 * 1024;
const MAX_REDIRECTS = 3;
const LINK = /<a\s[^<>]{0,2000}?href="(https?:\/\/[^/"]+)/g;
const ACCEPT = { npx: 'application/vnd.npm.install-v1+json', uvx: 'text/html' };

/** The hosts that a package comes from: its registry, and where that keeps the files. */
export class RegistryHosts {
  readonly #package: Package;
  readonly #outbound: Outbound;
  #registry: URL | undefined;
  #fileHosts: Promise<URL[]> | undefined;

  constructor(wanted: Package, outbound: Outbound) {
    this.#package = wanted;
    this.#outbound = outbound;
  }

  /** Only the first counts: a later one could come from the package's own code. */
  setRegistry(url: string): void {
    this.#registry ??= URL.parse(url) ?? undefined;
  }

  async includes(target: Target): Promise<boolean> {
    if (!this.#registry) return false;
    if (serves(this.#registry, target)) return true;
    this.#fileHosts ??= this.#readFileHosts(this.#registry).catch(() => []);
    return (await this.#fileHosts).some((url) => serves(url, target));
  }

  async #readFileHosts(registry: URL): Promise<URL[]> {
    const { runner, name } = this.#package;
    const page = runner === 'npx' ? name.replace('/', '%2f') : `${pythonName(name)}/`;
    const visited = [new URL(page, registry)];
    for (const url of visited) {
      const { headers, body } = await request(url, {
        dispatcher: this.#outbound.dispatcher('admin'),
        headers: { accept: ACCEPT[runner] },
        signal: AbortSignal.timeout(PAGE_TIMEOUT_MS),
      });
      const text = await readStart(body);
      if (headers.location && visited.length <= MAX_REDIRECTS) {
        visited.push(new URL(String(headers.location), url));
        continue;
      }
      const origins = new Set(
        fileLinks(runner, text).flatMap((link) => URL.parse(link)?.origin ?? []),
      );
      return [...visited, ...[...origins].flatMap((origin) => URL.parse(origin) ?? [])];
    }
    return visited;
  }
}

/**
 * Only what the registry writes. The rest of an npm page is its publisher's, who can put the likeness
 * of such a link into any field.
 */
function fileLinks(runner: Package['runner'], page: string): string[] {
  if (runner === 'uvx') return Array.from(page.matchAll(LINK), ([, origin = '']) => origin);
  const { versions } = objectOrEmpty(JSON.parse(page) as Json);
  return Object.values(objectOrEmpty(versions)).flatMap(
    (version) => textOrNothing(objectOrEmpty(objectOrEmpty(version).dist).tarball) ?? [],
  );
}

function serves({ hostname, port, protocol }: URL, target: Target): boolean {
  const defaultPort = protocol === 'https:' ? 443 : 80;
  return hostname === target.host && Number(port || defaultPort) === target.port;
}

async function readStart(body: AsyncIterable<Buffer>): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    if ((bytes += chunk.length) > MAX_PAGE_BYTES) break;
  }
  return Buffer.concat(chunks).toString();
}
