import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { liesIn } from '../core/outbound/address.ts';
import type { CoreSettings } from '../core/services.ts';

/**
 * Where a request came from. Anyone can write `X-Forwarded-For`, so it is read from its end, and
 * only as far as the operator's own proxies wrote it.
 */
export function clientAddress(
  request: IncomingMessage,
  { trustedProxies }: Pick<CoreSettings, 'trustedProxies'>,
): string {
  const forwarded = String(request.headers['x-forwarded-for'] ?? '').split(',');
  let address = parseHop(request.socket.remoteAddress);
  while (address && liesIn(address, trustedProxies)) {
    const earlier = parseHop(forwarded.pop());
    if (!earlier) break;
    address = earlier;
  }
  if (address?.kind() !== 'ipv6' || address.range() === 'loopback')
    return address?.toString() ?? 'unknown';
  // One subscriber has all the addresses of a /64.
  return `${ipaddr.IPv6.networkAddressFromCIDR(`${address.toString()}/64`).toString()}/64`;
}

/** Some proxies add the port. */
function parseHop(hop = ''): ipaddr.IPv4 | ipaddr.IPv6 | undefined {
  const text = hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.isValid(text) ? ipaddr.process(text) : undefined;
}
