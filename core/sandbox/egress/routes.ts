// What a list of declared hosts allows, and where the runner stands in for each of them.
import { isIP } from 'node:net';
import type { DirectRoute, Target } from '../../../runner/protocol.ts';
import { splitEgressEntry } from '../../connectors/egress-entry.ts';
import { classifyAddress, type Trust, unbracketed } from '../../outbound/address.ts';

const WEB_PORTS = [80, 443];
const HOST = /^(?:[a-z\d_-]{1,63}(?:\.[a-z\d_-]{1,63}){0,20}|\[[\da-f:.]+\])$/;

interface Declaration {
  host: string;
  coversSubdomains: boolean;
  ports: number[];
  trust: Trust;
}

/** One spelling for each host: `EXAMPLE.com.` is `example.com`, and `0x7f.1` is `127.0.0.1`. */
export function normalHost(text: string): string | undefined {
  const host = text.toLowerCase().replace(/\.$/, '');
  return HOST.test(host) ? URL.parse(`http://${host}`)?.hostname : undefined;
}

function declarationsOf(egress: string[]): Declaration[] {
  return egress.flatMap((entry) => {
    const { host: written, trust } = splitEgressEntry(entry);
    const [, wildcard, name = '', port] = /^(\*\.)?(.+?)(?::(\d+))?$/.exec(written) ?? [];
    const host = normalHost(name);
    const ports = port ? [Number(port)] : WEB_PORTS;
    return host ? [{ host, coversSubdomains: wildcard !== undefined, ports, trust }] : [];
  });
}

/** @returns for a target whose host is in its normal spelling, how far it is trusted, if at all */
export function allowList(egress: string[]): (target: Target) => Trust | undefined {
  const declarations = declarationsOf(egress);
  return ({ host, port }) => {
    const covering = declarations.filter(
      (declared) =>
        declared.ports.includes(port) &&
        (declared.coversSubdomains ? host.endsWith(`.${declared.host}`) : host === declared.host),
    );
    return covering.some(({ trust }) => trust === 'admin') ? 'admin' : covering[0]?.trust;
  };
}

/** A name gets a loopback address of its own. An IP address has to be served as itself. */
export function directRoutes(egress: string[]): DirectRoute[] {
  const exact = declarationsOf(egress).filter(({ coversSubdomains }) => !coversSubdomains);
  return [...Map.groupBy(exact, ({ host }) => host)].flatMap(([host, declarations], index) => {
    const literal = host === 'localhost' ? '127.0.0.1' : unbracketed(host);
    const address = isIP(literal) ? literal : `127.77.1.${index + 1}`;
    const ports = new Set(declarations.flatMap((declared) => declared.ports));
    return [...ports].map((port) => ({ host, port, address }));
  });
}

/** Whether it names neither this machine nor a private address, which only an admin may declare. */
export function isOutsideEntry(entry: string): boolean {
  return declarationsOf([entry]).every(({ host }) => {
    const literal = unbracketed(host);
    return isIP(literal) ? classifyAddress(literal) === 'public' : host !== 'localhost';
  });
}

/** The lines that a sandbox needs in /etc/hosts. */
export function hostAliases(egress: string[]): { address: string; host: string }[] {
  const named = directRoutes(egress).filter(({ host }) => !isIP(unbracketed(host)));
  return [...new Map(named.map(({ host, address }) => [host, { address, host }])).values()];
}

/** The addresses that a sandbox's loopback interface needs besides its own. */
export function borrowedAddresses(egress: string[]): string[] {
  const addresses = new Set(directRoutes(egress).map(({ address }) => address));
  return [...addresses].filter((address) =>
    ['public', 'private'].includes(classifyAddress(address)),
  );
}
