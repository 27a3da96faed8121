import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

/** Who chose an address. Only an admin may point Sluice at the company's own network. */
export type Trust = 'admin' | 'public';

export type AddressClass = 'public' | 'loopback' | 'private' | 'link-local' | 'unroutable';

/** Cloud metadata services that live outside the link-local ranges. */
const METADATA = [
  'fd00:ec2::254/128',
  'fd20:ce::254/128',
  '100.100.100.200/32',
  '168.63.129.16/32',
  '192.0.0.192/32',
].map(parseNetwork);
/** The only part of IPv6 that is handed out on the internet. */
const GLOBAL_IPV6 = ['2000::/3'].map(parseNetwork);
const UNROUTABLE = new Set(['unspecified', 'broadcast', 'multicast', 'teredo']);

/** An address range, or a single address. */
export function parseNetwork(text: string): Network {
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const address = ipaddr.parse(text);
  return [address, address.kind() === 'ipv4' ? 32 : 128];
}

export function classifyAddress(text: string, trustedNetworks: Network[] = []): AddressClass {
  const address = innermost(ipaddr.parse(text));
  const range = address.range();
  if (range === 'linkLocal' || liesIn(address, METADATA)) return 'link-local';
  if (UNROUTABLE.has(range)) return 'unroutable';
  const isGlobal =
    range === 'unicast' && (address.kind() === 'ipv4' || liesIn(address, GLOBAL_IPV6));
  if (isGlobal || liesIn(address, trustedNetworks)) return 'public';
  return range === 'loopback' ? 'loopback' : 'private';
}

/** @returns why the address may not be dialled, if it may not */
export function addressRefusal(
  text: string,
  { trust, secure, trustedNetworks }: { trust: Trust; secure: boolean; trustedNetworks: Network[] },
): string | undefined {
  const addressClass = classifyAddress(text, trustedNetworks);
  if (addressClass === 'link-local' || addressClass === 'unroutable') {
    return `Sluice never connects to ${addressClass} addresses.`;
  }
  if (trust === 'admin' || liesIn(innermost(ipaddr.parse(text)), trustedNetworks)) return undefined;
  if (addressClass !== 'public') return `Only an admin may connect to a ${addressClass} address.`;
  return secure ? undefined : 'Only an admin may connect without https.';
}

/** A URL writes an IPv6 address in brackets, and nothing else takes them. */
export function unbracketed(host: string): string {
  return host.replace(/^\[|\]$/g, '');
}

export function liesIn(address: Address, networks: Network[]): boolean {
  return networks.some(
    ([base, bits]) => base.kind() === address.kind() && address.match(base, bits),
  );
}

/** Several kinds of IPv6 address only wrap an IPv4 one, which is where the packets end up. */
function innermost(address: Address): Address {
  if (address.kind() === 'ipv4') return address;
  const bytes = address.toByteArray();
  const range = address.range();
  if (range === '6to4') return new ipaddr.IPv4(bytes.slice(2, 6));
  const isCompatible = bytes.slice(0, 12).every((byte) => byte === 0) && bytes[12] !== 0;
  const wraps = isCompatible || ['ipv4Mapped', 'rfc6052', 'rfc6145'].includes(range);
  return wraps ? new ipaddr.IPv4(bytes.slice(12)) : address;
}
