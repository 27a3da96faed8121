// How a host that a local server may reach is written.
import type { Trust } from '../outbound/address.ts';

/** Marks a host that no admin vouches for. Before nothing but a port, it is a host's name. */
const PUBLIC_MARK = /^public:(?!\d+$)/i;
const EGRESS =
  /^(?:(?:\*\.)?(?:[a-z\d_-]{1,63}\.){0,20}[a-z\d_-]{1,63}|\[[\da-f:.]{2,45}\])(?::(\d{1,5}))?$/i;

/** The same entry, held to public addresses. */
export function publicOnly(entry: string): string {
  return `public:${entry}`;
}

export function splitEgressEntry(entry: string): { host: string; trust: Trust } {
  const host = entry.replace(PUBLIC_MARK, '');
  return { host, trust: host === entry ? 'admin' : 'public' };
}

export function isEgressEntry(entry: string): boolean {
  const match = EGRESS.exec(splitEgressEntry(entry).host);
  const port = Number(match?.[1] ?? 443);
  return match !== null && port >= 1 && port <= 65_535;
}
